//! The frame around every file that ksd writes. It stays the same in every format version.
//!
//! `ksd`, a byte for the kind, the version (2 bytes), the generation (8 bytes), the content in
//! postcard's encoding, and a CRC-32 of all that. Numbers are little-endian.

use std::path::Path;

use serde::Serialize;
use serde::de::DeserializeOwned;

use crate::Fault;

pub const VERSION: u16 = 1;
const MAGIC: [u8; 3] = *b"ksd";

pub trait Enveloped: Serialize + DeserializeOwned {
    const KIND: u8;
}

/// Of two copies of a file, the one with the higher `generation` is the later.
pub fn encode<T: Enveloped>(content: &T, generation: u64) -> Result<Vec<u8>, Fault> {
    let header = [
        &MAGIC[..],
        &[T::KIND],
        &VERSION.to_le_bytes(),
        &generation.to_le_bytes(),
    ];
    let mut bytes = postcard::to_extend(content, header.concat())
        .map_err(|_| Fault::System("encode the record"))?;
    bytes.extend(crc32fast::hash(&bytes).to_le_bytes());
    Ok(bytes)
}

/// `path` only names the file in errors.
pub fn decode<T: Enveloped>(bytes: &[u8], path: &Path) -> Result<(T, u64), Fault> {
    let (generation, content) = unwrap(bytes, T::KIND, path)?;
    match postcard::take_from_bytes(content) {
        Ok((content, [])) => Ok((content, generation)),
        _ => Err(corrupt(path, "its content does not parse")),
    }
}

pub(crate) fn unwrap<'a>(bytes: &'a [u8], kind: u8, path: &Path) -> Result<(u64, &'a [u8]), Fault> {
    let truncated = || corrupt(path, "it is cut short");
    let (body, checksum) = bytes.split_last_chunk().ok_or_else(truncated)?;
    let (&[k, s, d, its_kind], rest) = body.split_first_chunk().ok_or_else(truncated)?;
    let (version, rest) = rest.split_first_chunk().ok_or_else(truncated)?;
    let (generation, content) = rest.split_first_chunk().ok_or_else(truncated)?;
    if ([k, s, d], its_kind) != (MAGIC, kind) {
        return Err(corrupt(path, "it is not this kind of ksd file"));
    }
    if crc32fast::hash(body) != u32::from_le_bytes(*checksum) {
        return Err(corrupt(path, "its checksum is wrong"));
    }
    match u16::from_le_bytes(*version) {
        VERSION => Ok((u64::from_le_bytes(*generation), content)),
        0 => Err(corrupt(path, "it has no format version")),
        version => Err(Fault::Newer {
            path: path.into(),
            version,
        }),
    }
}

fn corrupt(path: &Path, why: &'static str) -> Fault {
    let path = path.into();
    Fault::Corrupt { path, why }
}
