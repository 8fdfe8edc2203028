//! The model of a form: the controls that a component has, and the command for each new value.
//! The inspector and the remote display draw it. What may be edited, and to what, the core decides.
//!
//! ```
//! for form in tenon_form::ComponentForm::of_selection(&Default::default()) {
//!     for part in form.attributes() {
//!         println!("{}: {}", part.label, part.value());
//!     }
//! }
//! ```

mod component;
mod decomposition;
mod editing;
mod keys;
mod layers;
mod layout;
mod lookup;
mod number;
mod paging;
mod part;
mod plot;
mod references;
mod summary;

pub use component::{ComponentForm, has_panel};
pub use decomposition::{Decomposition, DecompositionMemory};
pub use editing::{PartSetter, one_step};
pub use keys::{KeyTrack, displayable};
pub use layout::{LayoutButton, LayoutItem, LayoutTable};
pub use number::{Number, parse_number};
pub use paging::{Pager, Paging};
pub use part::{FormControl, FormPart, LANE_NAMES, ValueSource};
pub use plot::Plot;
pub use references::entities_in_order;
