use std::io::Write;

use anyhow::Result;

use crate::page::Server;

/// Serves a page on this machine alone, for trying the verifier and the identifier in a browser.
#[derive(clap::Args)]
pub struct Options {
    /// 0 takes any that is free
    #[arg(long, default_value_t = 8573)]
    port: u16,
}

impl Options {
    pub fn run(self, out: &mut dyn Write) -> Result<()> {
        let server = Server::bind(self.port)?;
        writeln!(out, "Open {} in a browser. Ctrl-C stops it.", server.url())?;
        out.flush()?;
        server.run()
    }
}
