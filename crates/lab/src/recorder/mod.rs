//! Takes typings at the terminal, line by line, and adds them to a typing CSV.

mod keyboards;
mod line;
mod notebook;

use std::io::Write;

use anyhow::{Result, ensure};

pub use keyboards::Keyboards;
pub use line::Line;
pub use notebook::{Label, Notebook};

const MAX_UNSEEN_IN_A_ROW: usize = 5;

pub enum Task {
    /// So many typings of this text.
    Phrase(String, usize),
    FreeText,
}

/// `next_line` is listening from the start, and stops when it is dropped.
pub fn record(
    task: &Task,
    next_line: impl FnMut() -> Result<Line>,
    notebook: &mut Notebook,
    out: &mut dyn Write,
) -> Result<()> {
    writeln!(
        out,
        "Listening to every keyboard of this seat, in every window. Type no real password."
    )?;
    match task {
        Task::Phrase(text, times) => writeln!(out, "Type this, then Enter, {times} times: {text}")?,
        Task::FreeText => writeln!(out, "Type anything, and press Enter after each sentence.")?,
    }
    writeln!(out, "An empty line ends the recording.")?;
    let taken = take_lines(task, next_line, notebook, out);
    writeln!(out, "Stopped listening. {notebook}")?;
    taken
}

fn take_lines(
    task: &Task,
    mut next_line: impl FnMut() -> Result<Line>,
    notebook: &mut Notebook,
    out: &mut dyn Write,
) -> Result<()> {
    let mut unseen = 0;
    loop {
        let number = notebook.added() + 1;
        match task {
            Task::Phrase(_, times) if number > *times => return Ok(()),
            Task::Phrase(_, times) => write!(out, "[listening {number}/{times}] ")?,
            Task::FreeText => write!(out, "[listening {number}] ")?,
        }
        out.flush()?;
        let line = next_line()?;
        if line.text.is_empty() {
            return Ok(());
        } else if matches!(task, Task::Phrase(text, _) if *text != line.text) {
            writeln!(out, "Not kept: that was not the phrase.")?;
        } else if let Some(keystrokes) = line.keystrokes() {
            notebook.add(keystrokes)?;
            unseen = 0;
        } else {
            writeln!(
                out,
                "Not kept: the keys do not account for that line. Type it on this machine's own \
                 keyboard, in under two minutes and 500 characters."
            )?;
            unseen += 1;
            ensure!(
                unseen < MAX_UNSEEN_IN_A_ROW,
                "the keys of {unseen} lines in a row were not seen"
            );
        }
    }
}
