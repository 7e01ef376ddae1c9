//! Scores `wikismith affected` on commits from projects' histories, and fits its weights.
//!
//! `cargo bench -p wikismith-drift -- CASES CLONES [PROGRAM]`. `CASES` is a JSON file as in
//! docs/figures.md, and `CLONES` a folder with a clone of each project, named `owner+name`.
//! With `PROGRAM`, that is scored. Without, the weights are fitted, and each signal is checked by
//! leaving one project out at a time.

mod cases;
mod fit;
mod program;
mod samples;
mod tally;

use std::path::Path;

type Result<T> = std::result::Result<T, Box<dyn std::error::Error>>;

fn main() -> Result<()> {
    let arguments: Vec<String> =
        std::env::args().skip(1).filter(|word| word != "--bench").collect();
    let [file, clones, program @ ..] = &arguments[..] else {
        println!("Nothing was measured: name the cases and the folder of clones.");
        return Ok(());
    };
    let cases = cases::read(Path::new(file), Path::new(clones))?;
    match program.first() {
        Some(program) => program::score(&cases, Path::new(program)),
        None => {
            fit::report(&cases.iter().map(samples::of).collect::<Result<Vec<_>>>()?);
            Ok(())
        }
    }
}
