//! Delimited text as spreadsheets save it: any of three delimiters, perhaps under a title.

use std::fmt::Display;

use anyhow::{Error, Result, anyhow, bail};
use csv::{Reader, ReaderBuilder, StringRecord};

use super::Layout;

const DELIMITERS: [u8; 3] = *b",;\t";

/// How far down a header is looked for.
const TITLE_ROWS: usize = 20;

pub struct Table<'a> {
    text: &'a str,
    reader: Reader<&'a [u8]>,
    /// Trimmed, in lower case.
    header: Vec<String>,
    decimal_comma: bool,
    row: StringRecord,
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
                table.header = table.row.iter().map(|c| c.trim().to_lowercase()).collect();
                for layout in layouts {
                    let columns = layout.columns.iter().copied();
                    let (found, absent): (Vec<_>, Vec<_>) =
                        columns.partition(|name| table.header.iter().any(|h| h == name));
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
        bail!("no header found: {}", expected.join("; "))
    }

    pub fn header(&self) -> &[String] {
        &self.header
    }

    pub fn optional_column(&self, name: &str) -> Result<Option<usize>> {
        let first = self.header.iter().position(|h| h == name);
        if first != self.header.iter().rposition(|h| h == name) {
            return Err(self.error(format!("there are two columns named {name}")));
        }
        Ok(first)
    }

    pub fn column(&self, name: &str) -> Result<usize> {
        let column = self.optional_column(name)?;
        column.ok_or_else(|| self.error(format!("the header lacks {name}")))
    }

    /// Moves to the next row that has anything in it. False at the end.
    pub fn advance(&mut self) -> Result<bool> {
        if !self.next_filled_row()? {
            return Ok(false);
        }
        let named = self.header.iter().rposition(|h| !h.is_empty());
        let (width, cells) = (named.map_or(0, |last| last + 1), self.row.len());
        if cells < width || (width..cells).any(|extra| !self.text(extra).is_empty()) {
            return Err(self.error(format!("{cells} cells, where the header has {width}")));
        }
        Ok(true)
    }

    pub fn text(&self, column: usize) -> &str {
        self.row.get(column).unwrap_or_default().trim()
    }

    pub fn filled_text(&self, column: usize) -> Result<&str> {
        match self.text(column) {
            "" => Err(self.error(format!("{} is empty", self.header[column]))),
            text => Ok(text),
        }
    }

    pub fn number(&self, column: usize) -> Result<f64> {
        let text = self.filled_text(column)?;
        let number: Option<f64> = match self.decimal_comma {
            true => text.replace(',', ".").parse().ok(),
            false => text.parse().ok(),
        };
        number
            .filter(|number| number.is_finite())
            .ok_or_else(|| self.bad_cell(column, "a plain number"))
    }

    pub fn bad_cell(&self, column: usize, expected: &str) -> Error {
        let (name, text) = (&self.header[column], self.text(column));
        self.error(format!("{name} is {text:?}, which is not {expected}"))
    }

    /// An error that names the current line.
    pub fn error(&self, cause: impl Display) -> Error {
        // The reader's own count is taken before it skips line ends, so it can be short.
        let start = self.row.position().map_or(0, |p| p.byte() as usize);
        let (above, rest) = self.text.as_bytes().split_at(start);
        let skipped = rest.iter().take_while(|byte| b"\r\n".contains(byte));
        let line = 1 + above.iter().chain(skipped).filter(|b| **b == b'\n').count();
        anyhow!("line {line}: {cause}")
    }

    fn new(text: &'a str, delimiter: u8) -> Self {
        let mut builder = ReaderBuilder::new();
        builder.delimiter(delimiter).has_headers(false);
        Self {
            text,
            reader: builder.flexible(true).from_reader(text.as_bytes()),
            header: Vec::new(),
            decimal_comma: delimiter != b',',
            row: StringRecord::new(),
        }
    }

    fn next_filled_row(&mut self) -> Result<bool> {
        while self.reader.read_record(&mut self.row)? {
            if self.row.iter().any(|cell| !cell.trim().is_empty()) {
                return Ok(true);
            }
        }
        Ok(false)
    }
}
