//! An account in the guest, and its owner.

use ksd_auth::Places;
use ksd_auth::record::Record;
use ksd_auth::store::Store;
use ksd_rhythm::{Profile, Typing};

use crate::{Console, Guest, Hand, Script, Seeded, seed, sh, stored_profile};

const OWNERS_SEED: u64 = 1;
const IMPOSTORS_SEED: u64 = 2;
const SEEDED_TYPINGS: usize = 30;

pub struct User {
    pub name: String,
    pub password: String,
    /// A simulated typist.
    pub hand: Hand,
    codes: Option<Seeded>,
}

impl User {
    /// For an account that exists already.
    pub fn new(name: &str, password: &str) -> Self {
        Self {
            name: name.into(),
            password: password.into(),
            hand: Hand::simulated(OWNERS_SEED, password),
            codes: None,
        }
    }

    /// With a mature profile and codes.
    pub fn monitored(mut self) -> Self {
        let typings: Vec<_> = (0..SEEDED_TYPINGS).map(|_| self.hand.typing()).collect();
        self.knowing(&typings, false)
    }

    pub fn enforced(mut self) -> Self {
        let typings: Vec<_> = (0..SEEDED_TYPINGS).map(|_| self.hand.typing()).collect();
        self.knowing(&typings, true)
    }

    pub fn knowing(mut self, typings: &[Script], enforced: bool) -> Self {
        self.codes = Some(seed(
            &self.store(),
            &self.name,
            &self.password,
            typings,
            enforced,
        ));
        self
    }

    /// Another simulated typist, who knows the password.
    pub fn impostor(&self) -> Hand {
        Hand::simulated(IMPOSTORS_SEED, &self.password)
    }

    /// The owner now types this, in their own manner.
    pub fn now_types(&mut self, password: &str) {
        self.password = password.into();
        self.hand = Hand::simulated(OWNERS_SEED, password);
    }

    /// Runs `ksd-admin enroll` at the console, and gives the typings.
    pub fn enrols<'a>(&self, guest: &'a Guest, typings: &[Script]) -> Console<'a> {
        let mut console = guest.as_root(&format!(
            "ksd-admin enroll {} --typings {}",
            self.name,
            typings.len()
        ));
        for (number, typing) in (1..).zip(typings) {
            console
                .awaits(&format!("] {number}/"))
                .plays(typing.clone());
        }
        assert_eq!(console.status(), 0, "{}", console.text());
        console
    }

    /// Runs `ksd-admin enforce` at the console, and answers it as the owner.
    pub fn agrees_to_enforcement<'a>(&mut self, guest: &'a Guest, options: &str) -> Console<'a> {
        let mut console = guest.as_root(&format!("ksd-admin enforce {} {options}", self.name));
        console
            .awaits("password:")
            .enters(&self.password)
            .awaits("[y/N]")
            .enters("y");
        self.takes_codes(&mut console);
        console
    }

    /// Copies new codes from the screen, and proves the phone's.
    pub fn takes_codes(&mut self, console: &mut Console) {
        let text = console.awaits("written them down").text();
        let is_code = |word: &&str| word.len() == 14 && word.matches('-').count() == 2;
        let recovery_codes = text
            .split_whitespace()
            .filter(is_code)
            .map(String::from)
            .collect();
        let text = console.enters("").awaits("app's code").text();
        let phone_secret = text.split("or enter ").nth(1).unwrap()[..32].to_owned();
        self.codes = Some(Seeded {
            phone_secret,
            recovery_codes,
        });
        assert_eq!(
            console.enters(&self.phone_code()).status(),
            0,
            "{}",
            console.text()
        );
    }

    /// As oathtool has it, after a wait for a fresh one.
    pub fn phone_code(&self) -> String {
        std::thread::sleep(std::time::Duration::from_secs(30));
        let secret = &self.codes.as_ref().unwrap().phone_secret;
        sh(&format!("oathtool --totp --base32 {secret}"))
            .trim()
            .into()
    }

    pub fn recovery_code(&mut self) -> String {
        self.codes.as_mut().unwrap().recovery_codes.pop().unwrap()
    }

    pub fn store(&self) -> Store {
        Store::new(
            &Places::default(),
            ksd_auth::User::named(&self.name).unwrap().unwrap().uid,
        )
    }

    pub fn record(&self) -> Record {
        self.store().require().unwrap()
    }

    pub fn strikes(&self) -> usize {
        self.record().standing.strikes.count()
    }

    pub fn state(&self) -> &'static str {
        self.record().standing.stage(ksd_auth::now()).name()
    }

    pub fn profile(&self) -> Profile {
        stored_profile(&self.store(), &self.password)
    }

    pub fn typings_learnt(&self) -> u32 {
        self.record()
            .keyboards
            .iter()
            .map(|(_, typings)| typings)
            .sum()
    }

    pub fn last_typing(&self) -> Typing {
        self.profile()
            .keyboards()
            .last()
            .unwrap()
            .1
            .entries()
            .last()
            .unwrap()
            .typing
            .clone()
    }
}
