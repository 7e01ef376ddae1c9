//! Counting the pages of a folder, for `doctor` and the start hook. It is no tool.

use wikismith_wiki::Result;

use crate::call::Call;
use crate::operation::Operation;
use crate::toolset::{Effect, Toolset};

/// It reads no page and no index.
pub struct CountPages;

impl Operation for CountPages {
    const NAME: &str = "count";
    const TOOLSET: Toolset = Toolset::Pages;
    const EFFECT: Effect = Effect::Reads;
    type Reply = usize;

    fn run(self, call: &Call<'_>) -> Result<usize> {
        Ok(call.wiki()?.pages().ids()?.len())
    }
}
