//! The `PackedLen` that `#[derive(Attribute)]` adds to the built-ins and their parts.

use proc_macro2::TokenStream;
use quote::quote;
use syn::{Data, DeriveInput, Fields};

pub(crate) fn derive(input: &DeriveInput) -> TokenStream {
    let arm = |path: TokenStream, fields: &Fields, tag_len: usize| {
        let members = fields.members();
        let locals = crate::fields::locals(fields.len());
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
