use std::io::Write;
use std::path::PathBuf;

use anyhow::Result;

use crate::input::cell;
use crate::recorder::{self, Keyboards, Label, Notebook, Task};

/// Records a phrase or free text from this machine's keyboards, into a typing CSV.
///
/// It needs to read /dev/input. The file names every key, so never type a real password.
#[derive(clap::Args)]
pub struct Options {
    /// The typing CSV to begin, or to add to
    #[arg(value_name = "FILE")]
    path: PathBuf,
    /// Whose typing it is
    #[arg(long, value_name = "NAME", value_parser = cell::parse_name)]
    subject: String,
    /// By default the first number that this subject has not used in the file
    #[arg(long, value_name = "NAME", value_parser = cell::parse_name)]
    session: Option<String>,
    /// Ask for this phrase again and again. Without it, each line of free text is one typing
    #[arg(long, value_name = "TEXT", value_parser = clap::builder::NonEmptyStringValueParser::new())]
    phrase: Option<String>,
    /// How many typings of the phrase to take
    #[arg(long, value_name = "N", default_value_t = 10, requires = "phrase", value_parser = clap::value_parser!(u32).range(1..))]
    typings: u32,
    /// Someone else is typing the subject's phrase: write genuine=0
    #[arg(long)]
    impostor: bool,
}

impl Options {
    pub fn run(self, out: &mut dyn Write) -> Result<()> {
        let label = Label {
            subject: self.subject,
            session: self.session,
            genuine: !self.impostor,
        };
        let task = match self.phrase {
            Some(text) => Task::Phrase(text, self.typings as usize),
            None => Task::FreeText,
        };
        let mut keyboards = Keyboards::open()?;
        let mut notebook = Notebook::open(&self.path, label)?;
        recorder::record(&task, move || keyboards.next_line(), &mut notebook, out)
    }
}
