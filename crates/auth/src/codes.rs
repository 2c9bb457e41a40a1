//! The way in when rhythm will not do: a code from the owner's phone, or a recovery code.
//!
//! They have a file of their own, so that they outlast a damaged profile.

use blake2::{Blake2s256, Digest};
use ksd_rhythm::UnixTime;
use serde::{Deserialize, Serialize};
use subtle::ConstantTimeEq;
use totp_rs::{Builder, Totp};

use crate::Fault;
use crate::envelope::Enveloped;
use crate::secret::random;
use crate::store::Stored;

pub const RECOVERY_CODES: usize = 10;

/// Crockford's base 32, which has no look-alikes. Twelve characters make 60 bits.
const ALPHABET: &[u8; 32] = b"0123456789abcdefghjkmnpqrstvwxyz";
const RECOVERY_CHARACTERS: usize = 12;
const PHONE_DIGITS: usize = 6;

const FREE_MISTAKES: u32 = 3;
const FIRST_DELAY_SECONDS: u64 = 30;

#[derive(Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct Codes {
    phone_secret: [u8; 20],
    /// The time step of the last phone code that was taken. It and all before it are spent.
    spent_step: u64,
    recovery_hashes: Vec<[u8; 32]>,
    mistakes: u32,
    last_mistake: UnixTime,
}

/// Something that has the shape of a code.
pub enum Code {
    Phone(String),
    Recovery(String),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Redeemed {
    Phone,
    Recovery {
        left: usize,
    },
    /// A right phone code, but not for the first time.
    Spent,
    Wrong,
    /// Phone codes are not looked at for this many more seconds.
    Delayed(u64),
}

impl Enveloped for Codes {
    const KIND: u8 = b'c';
}

impl Stored for Codes {
    const FILE_NAME: &str = "codes";
}

impl Code {
    /// Spaces, hyphens, letter case and look-alike letters make no difference.
    pub fn parse(typed: &[u8]) -> Option<Self> {
        let typed = typed
            .iter()
            .filter(|b| !b.is_ascii_whitespace() && **b != b'-');
        let plain: String = typed
            .map(|byte| char::from(byte.to_ascii_lowercase()))
            .collect();
        if plain.len() == PHONE_DIGITS && plain.bytes().all(|byte| byte.is_ascii_digit()) {
            return Some(Self::Phone(plain));
        }
        let plain = plain.replace('o', "0").replace(['i', 'l'], "1");
        let fits =
            plain.len() == RECOVERY_CHARACTERS && plain.bytes().all(|b| ALPHABET.contains(&b));
        fits.then_some(Self::Recovery(plain))
    }
}

impl Codes {
    /// New codes, and the recovery codes among them as they are shown, this once, to their owner.
    pub fn generate() -> Result<(Self, Vec<String>), Fault> {
        let mut codes = Self {
            phone_secret: random()?,
            spent_step: 0,
            recovery_hashes: Vec::new(),
            mistakes: 0,
            last_mistake: UnixTime::default(),
        };
        let mut shown = Vec::new();
        for _ in 0..RECOVERY_CODES {
            let letters =
                random::<RECOVERY_CHARACTERS>()?.map(|byte| ALPHABET[usize::from(byte % 32)]);
            let code: String = letters.into_iter().map(char::from).collect();
            codes.recovery_hashes.push(codes.hash(&code));
            shown.push(format!("{}-{}-{}", &code[..4], &code[4..8], &code[8..]));
        }
        Ok((codes, shown))
    }

    /// In base 32, as authenticator apps take it: SHA-1, six digits, thirty seconds.
    pub fn phone_secret(&self) -> String {
        self.phone().secret().to_base32()
    }

    pub fn recovery_codes_left(&self) -> usize {
        self.recovery_hashes.len()
    }

    /// Whether there was a delay, or a step towards one, to lift.
    pub fn forgive_mistakes(&mut self) -> bool {
        std::mem::take(&mut self.mistakes) > 0
    }

    /// The caller must save the codes before it acts on the answer.
    pub fn redeem(&mut self, code: &Code, now: UnixTime) -> Redeemed {
        let redeemed = match code {
            Code::Phone(digits) => self.redeem_phone(digits, now),
            // These cannot be guessed, so they are never delayed: else an impostor's wrong codes
            // could keep the owner out.
            Code::Recovery(letters) => self.redeem_recovery(letters),
        };
        if let Redeemed::Phone | Redeemed::Recovery { .. } = redeemed {
            self.forgive_mistakes();
        }
        redeemed
    }

    fn redeem_phone(&mut self, digits: &str, now: UnixTime) -> Redeemed {
        // A clock that was set back must not stretch the delay.
        self.last_mistake = self.last_mistake.min(now);
        if let wait @ 1.. = self.last_mistake.plus(self.delay()).seconds_since(now) {
            return Redeemed::Delayed(wait);
        }
        match self.phone().check(digits, now.0) {
            Some(step) if step > self.spent_step => {
                self.spent_step = step;
                Redeemed::Phone
            }
            Some(_) => Redeemed::Spent,
            None => {
                self.mistakes = self.mistakes.saturating_add(1);
                self.last_mistake = now;
                Redeemed::Wrong
            }
        }
    }

    fn redeem_recovery(&mut self, letters: &str) -> Redeemed {
        let hash = self.hash(letters);
        let before = self.recovery_codes_left();
        self.recovery_hashes
            .retain(|kept| !bool::from(kept.ct_eq(&hash)));
        match self.recovery_codes_left() {
            left if left < before => Redeemed::Recovery { left },
            _ => Redeemed::Wrong,
        }
    }

    /// It doubles with each mistake, up to a day.
    fn delay(&self) -> u64 {
        let doublings = self.mistakes.checked_sub(FREE_MISTAKES);
        doublings.map_or(0, |n| (FIRST_DELAY_SECONDS << n.min(16)).min(UnixTime::DAY))
    }

    fn phone(&self) -> Totp {
        let builder = Builder::new().with_secret(totp_rs::Secret::new_stack(self.phone_secret));
        builder.with_skew(1).build_noncompliant()
    }

    fn hash(&self, recovery_code: &str) -> [u8; 32] {
        let salted = Blake2s256::new().chain_update(self.phone_secret);
        salted.chain_update(recovery_code).finalize().into()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// The secret of RFC 6238's test vectors.
    fn rfc_codes() -> Codes {
        Codes {
            phone_secret: *b"12345678901234567890",
            ..Codes::generate().unwrap().0
        }
    }

    fn give(codes: &mut Codes, typed: &str, at: u64) -> Redeemed {
        codes.redeem(&Code::parse(typed.as_bytes()).unwrap(), UnixTime(at))
    }

    #[test]
    fn a_phone_code_works_once_and_retires_those_before_it() {
        let mut codes = rfc_codes();
        assert_eq!(give(&mut codes, "050 471", 1_111_111_111), Redeemed::Phone);
        assert_eq!(give(&mut codes, "050471", 1_111_111_112), Redeemed::Spent);
        assert_eq!(give(&mut codes, "081804", 1_111_111_112), Redeemed::Spent);
        assert_eq!(give(&mut codes, "005924", 1_111_111_112), Redeemed::Wrong);
        assert_eq!(give(&mut codes, "005924", 1_234_567_890), Redeemed::Phone);
    }

    #[test]
    fn a_recovery_code_works_once_however_it_is_copied() {
        let (mut codes, shown) = Codes::generate().unwrap();
        let copied = format!(
            " {} ",
            shown[3].to_uppercase().replace('-', " ").replace('0', "O")
        );
        assert_eq!(give(&mut codes, &copied, 0), Redeemed::Recovery { left: 9 });
        assert_eq!(give(&mut codes, &shown[3], 0), Redeemed::Wrong);
    }

    #[test]
    fn a_year_of_guessing_gets_fewer_than_400_guesses() {
        let (mut codes, mut now, mut guesses) = (rfc_codes(), 1_700_000_000, 0);
        while now < 1_700_000_000 + 365 * UnixTime::DAY {
            match give(&mut codes, "000000", now) {
                Redeemed::Delayed(wait) => now += wait,
                _ => guesses += 1,
            }
        }
        assert!((365..400).contains(&guesses), "{guesses}");
    }

    #[test]
    fn a_delay_stops_right_phone_codes_but_no_recovery_code() {
        let (mut codes, shown) = Codes::generate().unwrap();
        let right = codes.phone().generate(9000).to_string();
        let wrong = if right == "000000" {
            "000001"
        } else {
            "000000"
        };
        (0..3).for_each(|_| assert_eq!(give(&mut codes, wrong, 9000), Redeemed::Wrong));
        assert_eq!(give(&mut codes, &right, 9001), Redeemed::Delayed(29));
        assert_eq!(give(&mut codes, &right, 10), Redeemed::Delayed(30));
        assert_eq!(
            give(&mut codes, &shown[0], 11),
            Redeemed::Recovery { left: 9 }
        );
        assert_eq!(give(&mut codes, &right, 9002), Redeemed::Phone);
    }
}
