//! `#[interface]`, on a trait and on each of its `impl` blocks.

use proc_macro2::TokenStream;
use quote::quote;
use syn::{Item, ItemImpl, ItemTrait, parse_quote};

use crate::options::Errors;

/// The trait requires this, so that an `impl` which `Context` would never find does not compile.
fn reminder() -> TokenStream {
    quote!(fn put_the_interface_attribute_on_this_impl(&self))
}

pub(crate) fn expand(arguments: &TokenStream, mut item: Item) -> TokenStream {
    let mut errors = Errors::default();
    if !arguments.is_empty() {
        errors.add(arguments, "write `#[interface]`, with no options");
    }
    let generics = match &item {
        Item::Trait(ItemTrait { generics, .. }) => generics,
        Item::Impl(
            block @ ItemImpl {
                trait_: Some(_), ..
            },
        ) => &block.generics,
        _ => {
            errors.add(
                &item,
                "put `#[interface]` on a trait, and on each `impl` of that trait",
            );
            return quote!(#errors #item);
        }
    };
    if !generics.params.is_empty() {
        errors.add(
            generics,
            "an interface and its `impl` cannot be generic; write one for each use",
        );
        return quote!(#errors #item);
    }
    let (reminder, mut beside) = (reminder(), TokenStream::new());
    match &mut item {
        Item::Trait(declared) => {
            let ident = &declared.ident;
            beside = quote!(impl ::tenon_kit::ComponentOrInterface for dyn #ident {});
            // With this bound, `&mut dyn Trait` in a closure's argument names the one type that is asked for.
            declared.colon_token.get_or_insert_default();
            declared.supertraits.push(parse_quote!('static));
            declared.items.push(parse_quote!(#[doc(hidden)] #reminder;));
        }
        Item::Impl(ItemImpl {
            trait_: Some((_, interface, _)),
            self_ty,
            items,
            ..
        }) => {
            // A linker's list of symbols cannot hold a space.
            let symbol = quote!(#self_ty.#interface).to_string().replace(' ', "");
            beside = quote!(::tenon_kit::__implementation!(#self_ty, dyn #interface, #symbol););
            items.push(parse_quote!(#reminder {}));
        }
        _ => {}
    }
    quote!(#errors #item #beside)
}
