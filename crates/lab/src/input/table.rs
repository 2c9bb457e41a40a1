//! Delimited text as spreadsheets save it: any of three delimiters, perhaps under a title.

use std::cell::Cell;
use std::fmt::Display;

use anyhow::{Error, Result, anyhow, bail};
use ksd_rhythm::{Key, Keystroke, Micros};

use super::rows::Rows;
use super::{Layout, cell, decimal, instant, line_end};
use crate::dataset::Recording;

const DELIMITERS: [u8; 3] = *b",;\t";

/// How far down a header is looked for.
const TITLE_ROWS: usize = 20;

/// For a thread to read at a time.
const PART_BYTES: usize = 1 << 17;

pub struct Table<'a> {
    text: &'a str,
    rows: Rows<'a>,
    delimiter: u8,
    /// Trimmed, in lower case.
    header: Vec<String>,
    /// That of the first number to have one.
    decimal_mark: Cell<Option<u8>>,
}

impl<'a> Table<'a> {
    /// The first row that is the header of one of `layouts`, and the table below it.
    pub fn find<'l>(text: &'a str, layouts: &'l [Layout]) -> Result<(&'l Layout, Self)> {
        let mut nearest = (0, String::new());
        for delimiter in DELIMITERS {
            let mut table = Self::new(text, delimiter);
            for _ in 0..TITLE_ROWS {
                if !table.next_filled_row()? {
                    break;
                }
                table.header = (0..table.rows.cells())
                    .map(|c| table.text(c).to_lowercase())
                    .collect();
                for layout in layouts {
                    let columns = layout.columns.iter().copied();
                    let (found, absent): (Vec<_>, Vec<_>) =
                        columns.partition(|name| table.header.iter().any(|h| is_called(h, name)));
                    if absent.is_empty() {
                        return Ok((layout, table));
                    } else if found.len() > nearest.0 {
                        let (name, absent) = (layout.name, absent.join(", "));
                        let lack = table.error(format!("the header of {name} lacks {absent}"));
                        nearest = (found.len(), lack.to_string());
                    }
                }
            }
        }
        if nearest.0 > 0 {
            bail!(nearest.1);
        }
        let describe = |l: &Layout| format!("{} has {}", l.name, l.columns.join(", "));
        let expected: Vec<_> = layouts.iter().map(describe).collect();
        bail!(
            "it is no evemu recording or JSON list, and no header was found: {}",
            expected.join("; ")
        )
    }

    /// For a layout whose tab-separated files leave a cell's quotation marks as they are, even an
    /// unclosed one. A quoted header shows that another program has saved the file since.
    pub fn with_literal_quotes(mut self) -> Self {
        let header = self.rows.span();
        if self.delimiter == b'\t' && !self.text.as_bytes()[header.clone()].contains(&b'"') {
            self.rows = Rows::bare(self.text, header.end..self.text.len(), self.delimiter);
        }
        self
    }

    /// The rows in order, as tables that can be read side by side.
    pub fn into_parts(self) -> Vec<Self> {
        let Some(parts) = self.rows.parts(PART_BYTES) else {
            return vec![self];
        };
        let table = |rows| Self {
            rows,
            header: self.header.clone(),
            decimal_mark: self.decimal_mark.clone(),
            ..self
        };
        parts.into_iter().map(table).collect()
    }

    pub fn header(&self) -> &[String] {
        &self.header
    }

    pub fn optional_column(&self, name: &str) -> Result<Option<usize>> {
        let first = self.header.iter().position(|h| is_called(h, name));
        if first != self.header.iter().rposition(|h| is_called(h, name)) {
            return Err(self.error(format!("there are two columns named {name}")));
        }
        Ok(first)
    }

    pub fn columns<const N: usize>(&self, names: [&str; N]) -> Result<[usize; N]> {
        let mut columns = [0; N];
        for (column, name) in columns.iter_mut().zip(names) {
            let found = self.optional_column(name)?;
            *column = found.ok_or_else(|| self.error(format!("the header lacks {name}")))?;
        }
        Ok(columns)
    }

    /// Moves to the next row that has anything in it. False at the end.
    pub fn advance(&mut self) -> Result<bool> {
        if !self.next_filled_row()? {
            return Ok(false);
        }
        let named = self.header.iter().rposition(|h| !h.is_empty());
        let (width, cells) = (named.map_or(0, |last| last + 1), self.rows.cells());
        if cells < width || (width..cells).any(|extra| !self.text(extra).is_empty()) {
            return Err(self.error(format!("{cells} cells, where the header has {width}")));
        }
        Ok(true)
    }

    #[inline(always)]
    pub fn text(&self, column: usize) -> &str {
        let cell = self.rows.cell(column).unwrap_or_default();
        // Few cells have padding, and looking for every kind of it takes long.
        let is_bare = |end: Option<&u8>| end.is_none_or(u8::is_ascii_graphic);
        match is_bare(cell.as_bytes().first()) && is_bare(cell.as_bytes().last()) {
            true => cell,
            false => cell.trim(),
        }
    }

    /// A subject, a session or a sample.
    pub fn name(&self, column: usize) -> Result<&str> {
        self.filled_text(column)?;
        self.optional_name(column)
    }

    pub fn optional_name(&self, column: usize) -> Result<&str> {
        let text = self.text(column);
        // Two names that differ in such a letter alone would become one.
        if !text.is_ascii() && text.contains(char::REPLACEMENT_CHARACTER) {
            return Err(self.bad_cell(column, "UTF-8: save the file in that encoding"));
        }
        Ok(cell::text_of(text))
    }

    #[inline(always)]
    pub fn number(&self, column: usize) -> Result<f64> {
        let parsed = decimal::parse(self.text(column));
        // Between commas, a comma in a number sets off its thousands.
        let Some((number, mark)) = parsed.filter(|(_, mark)| *mark != Some(self.delimiter)) else {
            self.filled_text(column)?;
            return Err(self.bad_cell(column, "a plain number"));
        };
        if mark.is_some()
            && self
                .decimal_mark
                .replace(mark)
                .is_some_and(|m| Some(m) != mark)
        {
            let expected = "written like the numbers before it: \
                            use one decimal mark, and no separator for thousands";
            return Err(self.bad_cell(column, expected));
        }
        Ok(number)
    }

    /// An empty cell is a key that is not known.
    pub fn key(
        &self,
        column: usize,
        named: fn(&str) -> Option<Key>,
        expected: &str,
    ) -> Result<Key> {
        match self.text(column) {
            "" => Ok(Key::UNKNOWN),
            name => {
                named(name).ok_or_else(|| self.bad_cell(column, &format!("{expected}, or empty")))
            }
        }
    }

    /// From milliseconds.
    pub fn instant(&self, column: usize) -> Result<Micros> {
        let millis = self.number(column)?;
        // Spreadsheets shorten a time since 1970 to the likes of 1.47194E+12.
        if millis >= 1e11 && self.text(column).len() < 12 {
            return Err(self.bad_cell(column, "exact: save the column with all of its digits"));
        }
        instant(millis).ok_or_else(|| self.bad_cell(column, "a time in milliseconds"))
    }

    pub fn optional_instant(&self, column: usize) -> Result<Option<Micros>> {
        let is_filled = !self.text(column).is_empty();
        is_filled.then(|| self.instant(column)).transpose()
    }

    /// `columns` hold the times of the press and of the release.
    pub fn add_keystroke(
        &self,
        typing: &mut Recording,
        key: Key,
        columns: [usize; 2],
    ) -> Result<()> {
        let (down, up) = (
            self.instant(columns[0])?,
            self.optional_instant(columns[1])?,
        );
        let [press, release] = columns.map(|column| &self.header[column]);
        if up.is_some_and(|up| up < down) {
            return Err(self.error(format!("{release} is before {press}")));
        }
        if (typing.keystrokes.last()).is_some_and(|last| down < last.down) {
            return Err(self.error(format!(
                "{press} goes back: a typing's rows must be in press order, \
                 and each typing needs a session or a sample of its own"
            )));
        }
        typing.keystrokes.push(Keystroke { key, down, up });
        Ok(())
    }

    #[cold]
    pub fn bad_cell(&self, column: usize, expected: &str) -> Error {
        let (name, text) = (&self.header[column], self.text(column));
        self.error(format!("{name} is {text:?}, which is not {expected}"))
    }

    /// An error that names the current line.
    pub fn error(&self, cause: impl Display) -> Error {
        let (above, rest) = self.text.as_bytes().split_at(self.rows.span().start);
        let skipped = rest.iter().take_while(|byte| b"\r\n".contains(byte));
        let line_end = line_end(self.text) as u8;
        let line = 1 + above
            .iter()
            .chain(skipped)
            .filter(|b| **b == line_end)
            .count();
        anyhow!("line {line}: {cause}")
    }

    fn new(text: &'a str, delimiter: u8) -> Self {
        Self {
            text,
            rows: Rows::new(text, delimiter),
            delimiter,
            header: Vec::new(),
            decimal_mark: Cell::new(None),
        }
    }

    fn filled_text(&self, column: usize) -> Result<&str> {
        match self.text(column) {
            "" => Err(self.error(format!("{} is empty", self.header[column]))),
            text => Ok(text),
        }
    }

    fn next_filled_row(&mut self) -> Result<bool> {
        while self.rows.advance()? {
            if (0..self.rows.cells()).any(|column| !self.text(column).is_empty()) {
                return Ok(true);
            }
        }
        Ok(false)
    }
}

/// `down (ms)` will do for `down_ms`.
fn is_called(heading: &str, name: &str) -> bool {
    let [heading, name] = [heading, name].map(|text| text.chars().filter(|c| c.is_alphanumeric()));
    heading.eq(name)
}
