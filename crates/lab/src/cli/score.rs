use std::collections::HashMap;
use std::io::Write;
use std::path::PathBuf;

use anyhow::{Context, Result};

use super::output::text_cell;
use crate::dataset::usual_length;
use crate::{content, detector, input};

/// Scores each probe against its own subject's model, as CSV. Higher is more like the owner.
#[derive(clap::Args)]
pub struct Options {
    #[arg(long, default_value = detector::DEFAULT, value_parser = detector::name_parser())]
    detector: String,
    /// The typings to build the models from. Rows with genuine=0 are left out
    #[arg(long, value_name = "FILE")]
    enroll: PathBuf,
    /// The typings to score
    #[arg(long, value_name = "FILE")]
    probes: PathBuf,
}

impl Options {
    pub fn run(self, out: &mut dyn Write) -> Result<()> {
        let enrolled = input::dataset(&self.enroll)?;
        let is_text = content::is_free_text(&enrolled);
        let mut subjects = enrolled.subjects;
        subjects.retain(|subject| usual_length(&subject.genuine).is_some());
        let probes = input::recordings(&self.probes)?;
        let detector = detector::named(&self.detector)?;
        let detector = detector
            .for_free_text()
            .filter(|_| is_text)
            .unwrap_or(detector);
        let models = detector.enrol(&detector::enrolments(&subjects))?;
        let models: HashMap<_, _> = subjects.iter().map(|s| &s.name).zip(models).collect();

        // Nothing is printed before every probe has its score, so an error leaves no half table.
        let mut table = csv::Writer::from_writer(Vec::new());
        let mark = Vec::from_iter(detector.trains_on_others().then_some(1));
        let columns = ["subject", "session", "sample", "genuine", "score"].into_iter();
        table.write_record(columns.chain(mark.iter().map(|_| "trains_on_others")))?;
        for probe in &probes {
            let model = models.get(&probe.subject).with_context(|| {
                let (probes, enroll) = (self.probes.display(), self.enroll.display());
                let subject = &probe.subject;
                format!("unknown subject {subject:?} in {probes}: {enroll} has no genuine typing of theirs")
            })?;
            let [subject, session, sample] =
                [&probe.subject, &probe.session, &probe.sample].map(|text| text_cell(text));
            let genuine = u8::from(probe.genuine);
            table.serialize((subject, session, sample, genuine, model.score(probe), &mark))?;
        }
        Ok(out.write_all(&table.into_inner()?)?)
    }
}
