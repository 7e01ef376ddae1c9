//! Completions and the man page, generated from the command definitions.

use clap_mangen::Man;
use wikismith_wiki::{Error, Result};

pub fn completions(shell: clap_complete::Shell, mut cli: clap::Command) -> String {
    let mut script = Vec::new();
    clap_complete::generate(shell, &mut cli, "wikismith", &mut script);
    String::from_utf8_lossy(&script).into_owned()
}

/// One page, with a section for each command.
pub fn man_page(cli: &clap::Command) -> Result<String> {
    let render = || {
        let mut page = Vec::new();
        let man = Man::new(cli.clone());
        man.render_title(&mut page)?;
        man.render_name_section(&mut page)?;
        man.render_synopsis_section(&mut page)?;
        man.render_options_section(&mut page)?;
        let mut page = String::from_utf8_lossy(&page).into_owned();
        for command in cli.get_subcommands() {
            let (man, mut part) = (Man::new(command.clone()), Vec::new());
            man.render_description_section(&mut part)?;
            man.render_synopsis_section(&mut part)?;
            man.render_options_section(&mut part)?;
            let part = String::from_utf8_lossy(&part)
                .replace(".SH DESCRIPTION\n", "")
                .replace(".SH ", ".SS ");
            page += &format!(".SH \"WIKISMITH {}\"\n{part}", command.get_name().to_uppercase());
        }
        Ok(page)
    };
    render().map_err(|cause| Error::io("render the man page", &cause))
}
