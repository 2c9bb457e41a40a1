//! `export` and `import`: a profile travels sealed. Codes stay, or each would work twice.

use std::io::Read;
use std::path::Path;

use anyhow::{Context, Result};
use ksd_auth::envelope;
use ksd_auth::export::{Export, SIGNATURE};
use ksd_auth::record::Record;
use ksd_auth::seal::Sealed;
use ksd_auth::{Fault, MAX_FILE_BYTES, now};

use crate::machine::Machine;
use crate::output::{Exit, Reply, write_private};

pub fn export(machine: &Machine, name: &str, file: &Path) -> Result<Reply> {
    let user = machine.user(name)?;
    let record = user.record()?;
    if !record.has_profile {
        return Err(
            Exit::Refused.because(format!("{name} has no profile yet; have them log in first"))
        );
    }
    let bytes = envelope::encode(&Export::new(&record, user.store.require()?), 0)?;
    let message = format!(
        "{} holds {name}'s sealed profile. Guard it as you would /etc/shadow.",
        file.display()
    );
    if read(file).is_ok_and(|old| old == bytes) {
        return Ok(Reply::unchanged(message));
    }
    write_private(file, &bytes, SIGNATURE)?;
    machine.note(name, "exported");
    Ok(Reply::changed(message))
}

pub fn import(machine: &Machine, name: &str, file: &Path, force: bool) -> Result<Reply> {
    let user = machine.user(name)?;
    let (export, _): (Export, _) = envelope::decode(&read(file)?, file)?;
    let locked = user.store.lock()?;
    let is_enrolled = locked.load::<Record>()?.is_some() || locked.is_marked_enforced();
    let mut record = if is_enrolled {
        user.record()?
    } else {
        Record::new(&user.name, now())
    };
    if locked
        .load::<Sealed>()
        .is_ok_and(|here| here.as_ref() == Some(&export.sealed))
        && record.has_profile
    {
        return Ok(Reply::unchanged(format!(
            "{name} has this profile already."
        )));
    }
    if record.has_profile && !force {
        return Err(Exit::Refused.because(format!(
            "{name} has a profile here already; --force replaces it"
        )));
    }
    locked.save(&export.sealed)?;
    export.describe_in(&mut record, now());
    locked.save(&record)?;
    machine.note(name, "imported");
    Ok(Reply::changed(format!(
        "Imported {name}'s profile. It opens only with the password that they had on the other machine."
    )))
}

fn read(path: &Path) -> Result<Vec<u8>> {
    let mut bytes = Vec::new();
    let read = std::fs::File::open(path)
        .and_then(|f| f.take(MAX_FILE_BYTES as u64 + 1).read_to_end(&mut bytes));
    if read.with_context(|| format!("could not read {}", path.display()))? > MAX_FILE_BYTES {
        return Err(Fault::TooLarge {
            path: path.into(),
            limit: MAX_FILE_BYTES,
        }
        .into());
    }
    Ok(bytes)
}
