//! The `excerpt` function of `#[derive(Attribute)]`.

use proc_macro2::TokenStream;
use quote::quote;
use syn::{Data, Fields};

/// The function that hands a value's fields to a reader, so that a large one need not be packed.
pub(crate) fn excerpt(data: &Data, schema: &TokenStream) -> Option<TokenStream> {
    let body = match data {
        Data::Struct(data) => {
            let members = data.fields.members();
            quote!(reader.fields(&[#(&self.#members),*]))
        }
        Data::Enum(data) if data.variants.iter().any(|it| !it.fields.is_empty()) => {
            let arms = data.variants.iter().zip(0_u32..).map(|(variant, index)| {
                let (ident, members) = (&variant.ident, variant.fields.members());
                let locals = crate::fields::locals(variant.fields.len());
                let data = match (&variant.fields, &locals[..]) {
                    (_, []) => quote!(None),
                    (Fields::Unnamed(_), [only]) => quote!(Some(#only)),
                    _ => quote!(Some(&#schema::Fields(&[#(#locals),*]))),
                };
                quote!(Self::#ident { #(#members: #locals),* } => reader.variant(#index, ::core::option::Option::#data),)
            });
            quote!(match self { #(#arms)* })
        }
        _ => return None,
    };
    Some(quote! {
        fn excerpt(&self, reader: &mut #schema::ExcerptReader<'_>) -> ::core::option::Option<#schema::Value> { #body }
    })
}
