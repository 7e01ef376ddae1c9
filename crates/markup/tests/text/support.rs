//! Edits and parcels in a given syntax.

use wikismith_markup::edit::{EditError, Operation, Side, apply};
use wikismith_markup::{Outline, Parcel, Reach, Syntax};

pub struct Pages(pub Syntax);

impl Pages {
    pub fn edit(
        &self,
        text: &str,
        section: &str,
        operation: Operation<'_, &str>,
    ) -> Result<String, EditError> {
        let page = Outline::parse(text, self.0);
        let operation = operation.with_target(|anchor| page.find(anchor)).unwrap();
        let edited = apply(&page, page.find(section).unwrap(), Reach::Body, operation)?;
        Ok(edited.page.into_text())
    }

    #[track_caller]
    pub fn check(&self, text: &str, section: &str, operation: Operation<'_, &str>, expected: &str) {
        assert_eq!(self.edit(text, section, operation).as_deref(), Ok(expected));
    }

    pub fn parcel(&self, text: &str, section: &str) -> Parcel {
        let page = Outline::parse(text, self.0);
        Parcel::of_section(&page, page.find(section).unwrap()).unwrap()
    }

    pub fn whole(&self, text: &str) -> Parcel {
        Parcel::of_page(&Outline::parse(text, self.0), "Title").unwrap()
    }

    /// `target` with the parcel after its last section.
    pub fn deliver(&self, parcel: Parcel, target: &str) -> Result<String, EditError> {
        let (page, parcel) = (
            Outline::parse(target, self.0),
            parcel.fitted_to(target, &|own, theirs| own.target == theirs.target),
        );
        let insert = Operation::Insert { side: Side::After, text: parcel.text() };
        Ok(apply(&page, page.ids().last().unwrap(), Reach::Body, insert)?.page.into_text())
    }
}
