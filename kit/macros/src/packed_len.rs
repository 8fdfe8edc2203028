//! The `PackedLen` that `#[derive(Attribute)]` adds to the built-ins and their parts.

use proc_macro2::TokenStream;
use quote::{format_ident, quote};
use syn::{Data, DeriveInput, Fields};

pub(crate) fn derive(input: &DeriveInput) -> TokenStream {
    let arm = |path: TokenStream, fields: &Fields, tag_len: usize| {
        let members = fields.members();
        let locals = Vec::from_iter((0..fields.len()).map(|index| format_ident!("field_{index}")));
        quote!(#path { #(#members: #locals),* } => #tag_len #(+ crate::PackedLen::packed_len(#locals))*,)
    };
    let arms: TokenStream = match &input.data {
        Data::Struct(data) => arm(quote!(Self), &data.fields, 0),
        Data::Enum(data) => (data.variants.iter())
            .map(|syn::Variant { ident, fields, .. }| arm(quote!(Self::#ident), fields, 4))
            .collect(),
        Data::Union(_) => TokenStream::new(),
    };
    let ident = &input.ident;
    quote! {
        #[automatically_derived]
        #[allow(clippy::all)]
        impl crate::PackedLen for #ident {
            fn packed_len(&self) -> usize { match self { #arms } }
        }
    }
}
