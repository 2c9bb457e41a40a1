//! Delimited text as rows of cells.
//!
//! Most files have no quotation mark. Their cells are slices of the text, found several times as
//! fast as a CSV parser copies them, and reading is most of the time of a distance detector's run.

use std::ops::Range;

use csv::{Reader, ReaderBuilder, StringRecord};
use memchr::{memchr, memchr2};

pub enum Rows<'a> {
    Bare(Bare<'a>),
    Quoted(Reader<&'a [u8]>, StringRecord),
}

pub struct Bare<'a> {
    text: &'a str,
    delimiter: u8,
    start: usize,
    unread: Range<usize>,
    /// Where each cell starts, and where one more would. Those after that are stale.
    starts: Vec<usize>,
    cells: usize,
}

impl<'a> Rows<'a> {
    pub fn new(text: &'a str, delimiter: u8) -> Self {
        if memchr(b'"', text.as_bytes()).is_none() {
            return Self::bare(text, 0..text.len(), delimiter);
        }
        let mut builder = ReaderBuilder::new();
        builder
            .delimiter(delimiter)
            .has_headers(false)
            .flexible(true);
        Self::Quoted(builder.from_reader(text.as_bytes()), StringRecord::new())
    }

    /// Those in a part of the text, with any quotation mark taken for a character like the others.
    pub fn bare(text: &'a str, part: Range<usize>, delimiter: u8) -> Self {
        Self::Bare(Bare {
            text,
            delimiter,
            start: part.start,
            unread: part,
            starts: Vec::new(),
            cells: 0,
        })
    }

    /// False at the end.
    pub fn advance(&mut self) -> csv::Result<bool> {
        match self {
            Self::Bare(rows) => Ok(rows.advance()),
            Self::Quoted(reader, row) => reader.read_record(row),
        }
    }

    pub fn cells(&self) -> usize {
        match self {
            Self::Bare(rows) => rows.cells,
            Self::Quoted(_, row) => row.len(),
        }
    }

    #[inline]
    pub fn cell(&self, column: usize) -> Option<&str> {
        match self {
            Self::Bare(rows) if column >= rows.cells => None,
            Self::Bare(rows) => rows
                .text
                .get(rows.starts[column]..rows.starts[column + 1] - 1),
            Self::Quoted(_, row) => row.get(column),
        }
    }

    /// Where the current row is in the text. It may take in line ends on either side.
    pub fn span(&self) -> Range<usize> {
        match self {
            Self::Bare(rows) => rows.start..rows.unread.start,
            Self::Quoted(reader, row) => {
                row.position().map_or(0, |p| p.byte() as usize)..reader.position().byte() as usize
            }
        }
    }

    /// The unread rows, in runs of about so many bytes. `None` if a cell might span two lines.
    pub fn parts(&self, bytes: usize) -> Option<Vec<Self>> {
        let Self::Bare(rows) = self else { return None };
        let (mut parts, mut start) = (Vec::new(), rows.unread.start);
        while start < rows.unread.end {
            let end = rows.end_of_line((start + bytes).min(rows.unread.end));
            parts.push(Self::bare(rows.text, start..end, rows.delimiter));
            start = end;
        }
        Some(parts)
    }
}

impl Bare<'_> {
    fn advance(&mut self) -> bool {
        if self.unread.is_empty() {
            return false;
        }
        let (start, end) = (self.unread.start, self.end_of_line(self.unread.start));
        let line = &self.text.as_bytes()[start..end];
        if self.starts.len() < line.len() + 2 {
            self.starts.resize(line.len() + 2, 0);
        }
        let (starts, mut cells) = (&mut self.starts[..], 1);
        starts[0] = start;
        // Every byte is noted and most are overwritten, which is faster than a branch for each.
        for (byte, after) in line.iter().zip(start + 1..end + 1) {
            starts[cells] = after;
            cells += usize::from(*byte == self.delimiter);
        }
        starts[cells] = end + 1;
        (self.start, self.cells) = (start, cells);
        self.unread.start = self.unread.end.min(end + 1);
        true
    }

    fn end_of_line(&self, from: usize) -> usize {
        let rest = &self.text.as_bytes()[from..self.unread.end];
        from + memchr2(b'\n', b'\r', rest).unwrap_or(rest.len())
    }
}
