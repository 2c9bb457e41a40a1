//! `codes`: hands an owner new codes, and has them prove one before the old ones go.

use anyhow::Result;
use ksd_auth::codes::{Code, Codes, Redeemed};
use ksd_auth::{Notice, now};
use percent_encoding::{NON_ALPHANUMERIC, utf8_percent_encode};
use qrcode::render::unicode::Dense1x2;
use qrcode::{EcLevel, QrCode};

use crate::machine::{Machine, Subject};
use crate::output::{Exit, Reply};
use crate::terminal::Terminal;

const TRIES: usize = 3;

pub fn renew(machine: &Machine, name: &str) -> Result<Reply> {
    let user = machine.user(name)?;
    user.record()?;
    issue(machine, &Terminal::open()?, &user)?;
    Ok(Reply::changed(format!(
        "{} has new codes. Any earlier ones no longer work.",
        user.name
    )))
}

/// Has the owner prove one of their codes, and gives them some first if they have none.
pub fn prove(machine: &Machine, terminal: &Terminal, user: &Subject) -> Result<()> {
    if user.store.load::<Codes>()?.is_none() {
        return issue(machine, terminal, user);
    }
    ask_until_right(
        terminal,
        "Enter one of your codes, to show that you have them: ",
        |code| {
            let locked = user.store.lock()?;
            let mut codes: Codes = locked.require()?;
            let redeemed = codes.redeem(code, now());
            locked.save(&codes)?;
            Ok(redeemed)
        },
    )
}

fn issue(machine: &Machine, terminal: &Terminal, user: &Subject) -> Result<()> {
    let (mut codes, recovery) = Codes::generate()?;
    let secret = codes.phone_secret();
    let pairs: Vec<_> = recovery
        .chunks(2)
        .map(|pair| format!("  {}", pair.join("   ")))
        .collect();
    terminal.say(&format!(
        "\nThese are for {} alone, and are shown only this once.\n\
         Recovery codes, each good for one login. Keep them away from this machine:\n\n{}\n",
        user.name,
        pairs.join("\n"),
    ))?;
    // A text console has no room for the list and the QR code together.
    terminal.ask("Press Enter once you have written them down. ")?;
    terminal.say(&qr_code(&user.name, &secret)?)?;
    terminal.say(&format!(
        "Scan that with an authenticator app, or enter {secret}"
    ))?;
    ask_until_right(
        terminal,
        "Enter the app's code (or a recovery code): ",
        |code| Ok(codes.redeem(code, now())),
    )?;
    user.store.lock()?.save(&codes)?;
    machine.note(&user.name, "new-codes");
    Ok(())
}

fn ask_until_right(
    terminal: &Terminal,
    label: &str,
    mut redeem: impl FnMut(&Code) -> Result<Redeemed>,
) -> Result<()> {
    for _ in 0..TRIES {
        let code = Code::parse(terminal.ask(label)?.as_bytes());
        let notice = match code.map_or(Ok(Redeemed::Wrong), |code| redeem(&code))? {
            Redeemed::Phone | Redeemed::Recovery { .. } => return Ok(()),
            Redeemed::Wrong => Notice::WrongCode,
            Redeemed::Spent => Notice::SpentCode,
            Redeemed::Delayed(seconds) => Notice::CodesDelayed { seconds },
        };
        terminal.say(&notice.to_string())?;
    }
    Err(Exit::Refused.because(
        "no code was right, so nothing changed; check both clocks, or get new codes with `ksd-admin codes`",
    ))
}

fn qr_code(name: &str, secret: &str) -> Result<String> {
    let host = nix::unistd::gethostname()?;
    let label = format!("{name}@{}", host.to_string_lossy());
    let label = utf8_percent_encode(&label, NON_ALPHANUMERIC);
    let uri = format!("otpauth://totp/ksd:{label}?secret={secret}&issuer=ksd");
    let drawing = QrCode::with_error_correction_level(uri, EcLevel::L)?
        .render::<Dense1x2>()
        .build();
    // Black on white whatever the terminal's own colours, as scanners expect.
    let lines: Vec<_> = drawing
        .lines()
        .map(|line| format!("\x1b[30;47m{line}\x1b[0m"))
        .collect();
    Ok(lines.join("\n"))
}
