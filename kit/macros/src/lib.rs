//! The derives behind `tenon-kit`, which documents them. They emit constant tables and little code,
//! because every save compiles their output again.

mod actions;
mod attribute;
mod condition;
mod excerpt;
mod externs;
mod fields;
mod interface;
mod menu;
mod options;
mod packed_len;
mod plugin;

use proc_macro::TokenStream;
use syn::parse_macro_input;

use crate::plugin::DerivedRole;

/// Makes a struct a component that can be added to entities.
#[proc_macro_derive(ComponentPlugin, attributes(plugin, attribute, state))]
pub fn component_plugin(input: TokenStream) -> TokenStream {
    plugin::derive(&parse_macro_input!(input), DerivedRole::Component).into()
}

/// Makes a struct a kind of entity.
#[proc_macro_derive(EntityPlugin, attributes(plugin, attribute, state))]
pub fn entity_plugin(input: TokenStream) -> TokenStream {
    plugin::derive(&parse_macro_input!(input), DerivedRole::Kind).into()
}

/// Makes a struct a set of editor menu items, and optionally a panel and a viewport tool.
#[proc_macro_derive(EditorMenuPlugin, attributes(plugin, attribute, state, menu))]
pub fn editor_menu_plugin(input: TokenStream) -> TokenStream {
    plugin::derive(&parse_macro_input!(input), DerivedRole::Menu).into()
}

/// Makes a struct project-wide state.
#[proc_macro_derive(Resource, attributes(plugin, attribute, state))]
pub fn resource(input: TokenStream) -> TokenStream {
    plugin::derive(&parse_macro_input!(input), DerivedRole::Resource).into()
}

/// Makes a struct a kind of file, whose values are set in the editor.
#[proc_macro_derive(DataAsset, attributes(plugin, attribute))]
pub fn data_asset(input: TokenStream) -> TokenStream {
    plugin::derive(&parse_macro_input!(input), DerivedRole::Data).into()
}

/// Makes a struct a message that plugins send to each other.
#[proc_macro_derive(Event, attributes(plugin, attribute, state))]
pub fn event(input: TokenStream) -> TokenStream {
    plugin::derive(&parse_macro_input!(input), DerivedRole::Event).into()
}

/// Makes a struct or an enum usable as the type of a field.
#[proc_macro_derive(Attribute, attributes(attribute))]
pub fn attribute(input: TokenStream) -> TokenStream {
    attribute::derive(&parse_macro_input!(input)).into()
}

/// Makes each function of an `impl` block an action.
#[proc_macro_attribute]
pub fn actions(arguments: TokenStream, input: TokenStream) -> TokenStream {
    actions::expand(&arguments.into(), parse_macro_input!(input)).into()
}

/// Lets `Context` find components by a trait. It goes on the trait, and on each `impl` of it.
#[proc_macro_attribute]
pub fn interface(arguments: TokenStream, input: TokenStream) -> TokenStream {
    interface::expand(&arguments.into(), parse_macro_input!(input)).into()
}
