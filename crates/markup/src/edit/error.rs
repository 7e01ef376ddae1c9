//! The reasons for refusing an edit.

/// Why an edit was refused. Headings are named by their text.
#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
pub enum EditError {
    #[error("`old_text` is empty")]
    EmptyOldText,
    /// With the text of the page that is most like it, if any is close.
    #[error("`old_text` is not in the section's body")]
    OldTextMissing(Option<NearestText>),
    /// With the first lines of the page on which it starts.
    #[error("`old_text` is in the section's body more than once")]
    OldTextRepeated(Vec<usize>),
    #[error("The top of a page has no heading to rename, move, delete or insert before")]
    TopHasNoHeading,
    #[error("The new text does not start with a heading")]
    NoLeadingHeading,
    #[error("The new text is not one line that can be this heading's text")]
    BadHeadingText,
    #[error("The heading {0:?} would get a level outside 1 to 6")]
    LevelOutOfRange(String),
    #[error("The target is the section itself or one of its subsections")]
    TargetInside,
    #[error("A section named {0:?} is already there")]
    SiblingExists(String),
    #[error("The section has subsections: {0}")]
    HasSubsections(String),
    #[error("The heading {0:?} in the new text would end the section")]
    LeavesSection(String),
    #[error("The new text repeats the subsection {0:?}, which stays in place")]
    RepeatsSubsection(String),
    #[error("The section {0:?} would become a subsection of the one put before it")]
    Adopts(String),
    #[error("The heading {0:?} outside the target would vanish, appear or change")]
    DamagesHeading(String),
    #[error("The edit would add to the page's front matter, or change where it ends")]
    DamagesFrontMatter,
    #[error("The front matter would not parse: {0}")]
    BadFrontMatter(String),
    #[error("The front matter has no heading, and no place among the sections")]
    FrontMatterHasNoHeading,
    #[error("Only the front matter has keys to set or unset")]
    HasNoKeys,
    #[error(transparent)]
    Keys(#[from] crate::front_matter::KeysError),
    #[error(
        "A heading before `old_text` would stand inside a paragraph, list item, table, quote or code"
    )]
    SplitsBlock,
    #[error("The subsection {0:?} would go to the new heading")]
    SplitAdopts(String),
    #[error("The edit would change what `[{0}]` stands for in other sections")]
    ShadowsDefinition(String),
    #[error("The edit would remove the definition of `[{0}]`, which other sections use")]
    RemovesDefinition(String),
    #[error("The page already imports or exports `{0}`, and a name can be defined only once")]
    NameTaken(String),
    #[error("An import, a directive or a list would run together with the text beside it")]
    JoinsStatement,
    #[error("The heading {0:?} would skip a level, which Sphinx does not allow")]
    SkipsLevel(String),
    #[error("The lines of a grid table would differ in their length")]
    RaggedTable,
    #[error("The page would end in a horizontal rule, which Sphinx does not allow")]
    EndsInTransition,
    #[error("The edit would part a {0} from the marker that pairs with it")]
    Unbalanced(String),
    #[error("The section has {0} tables, and the row could belong to any of them")]
    SeveralTables(usize),
}

/// Whole lines of a page that resemble a text which was not found.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct NearestText {
    pub text: String,
    pub line: usize,
    /// The anchor of the section that holds them.
    pub section: String,
}
