//! `#[derive(Attribute)]`.

use proc_macro2::TokenStream;
use quote::quote;
use syn::ext::IdentExt;
use syn::{Data, DataEnum, DeriveInput, Fields, Visibility};

use crate::excerpt::excerpt;
use crate::fields::{self, ParsedField};
use crate::options::{Errors, MacroOptions, OptionKind};

pub(crate) fn derive(input: &DeriveInput) -> TokenStream {
    // The built-in components derive it too, and their crate is below the kit.
    let crate_name = std::env::var("CARGO_CRATE_NAME").unwrap_or_default();
    let is_builtin = crate_name == "tenon_schema" && matches!(input.vis, Visibility::Public(_));
    let packed_len = is_builtin.then(|| crate::packed_len::derive(input));
    let schema = if crate_name == "tenon_schema" || crate_name == "tenon_migrate" {
        quote!(::tenon_schema)
    } else {
        quote!(::tenon_kit::schema)
    };
    let mut errors = Errors::default();
    let name = input.ident.unraw().to_string();
    let mut default = None;
    let (shape, pack, unpack) = match &input.data {
        Data::Struct(data) => {
            let fields = fields::read(&data.fields, &mut errors);
            if fields.iter().any(|field| field.options.has("default")) {
                let items = fields::default_impl(input, &fields, &schema);
                default =
                    Some(quote!(#[allow(unused_parens, clippy::all)] const _: () = { #items };));
            }
            let infos = fields.iter().map(|field| field.attribute_info(&schema));
            let (pattern, pack, unpack) = packing(&quote!(Self), &input.ident, &fields, &schema);
            let shape = quote!(shapes.define_struct::<Self>(#name, const { &[#(#infos),*] }));
            (shape, quote!(let #pattern = self; #pack), unpack)
        }
        Data::Enum(data) => for_enum(&name, data, &schema, &mut errors),
        Data::Union(data) => {
            errors.add(data.union_token, "an attribute is a struct or an enum");
            return quote!(#errors);
        }
    };
    let shape = match save_version(input, &schema, &mut errors) {
        Some(version) => quote!(let shape = #shape; shapes.with_save_version(shape, #version)),
        None => shape,
    };
    let excerpt = excerpt(&input.data, &schema);
    let mut generics = input.generics.clone();
    generics
        .type_params_mut()
        .for_each(|param| param.bounds.push(syn::parse_quote!(#schema::Attribute)));
    if !generics.params.is_empty() {
        generics
            .make_where_clause()
            .predicates
            .push(syn::parse_quote!(Self: ::core::default::Default));
    }
    let (impl_generics, type_generics, where_clause) = generics.split_for_impl();
    let ident = &input.ident;
    quote! {
        #errors
        #packed_len
        #default
        #[automatically_derived]
        #[allow(unused_parens, clippy::all)]
        impl #impl_generics #schema::Attribute for #ident #type_generics #where_clause {
            fn shape(shapes: &mut #schema::Shapes) -> #schema::Shape { #shape }
            fn pack(&self, out: &mut ::std::vec::Vec<u8>) { #pack }
            fn unpack(input: &mut &[u8]) -> Self { #unpack }
            #excerpt
        }
    }
}

/// The version that the type has in saved games, if it names one.
fn save_version(
    input: &DeriveInput,
    schema: &TokenStream,
    errors: &mut Errors,
) -> Option<TokenStream> {
    let known = [
        ("version", OptionKind::Expr("1")),
        ("migrate", OptionKind::Expr("Self::migrate")),
        // Nothing is stored under the type's name, so renaming it needs no more than this.
        ("was", OptionKind::Names),
    ];
    let options = MacroOptions::read(&input.attrs, "attribute", &known, errors);
    let migrate = options.expr("migrate");
    let Some(version) = options.expr("version") else {
        if let Some(migrate) = migrate {
            let message = "this runs only when the version rises; add `version = 1`";
            errors.add(migrate, message);
        }
        return None;
    };
    if !matches!(input.data, Data::Struct(_)) {
        let message = "only a struct has a version; put this enum in one, and save that";
        errors.add(version, message);
    }
    let migrate = migrate.map_or(quote!(None), |migrate| {
        quote!(Some(|from, values| ::tenon_kit::OldValues::migrate_save(#migrate, from, values)))
    });
    Some(
        quote!(#schema::SaveVersion { number: #version, migrate: ::core::option::Option::#migrate }),
    )
}

fn read_variant<'a>(fields: &'a Fields, errors: &mut Errors) -> Vec<ParsedField<'a>> {
    let fields = fields::read(fields, errors);
    let message = "a variant's fields have no defaults; give the variant a struct that has them";
    fields::refuse_defaults(&fields, message, errors);
    fields
}

/// A pattern that binds the fields, statements that pack those, and an expression that unpacks.
fn packing(
    path: &TokenStream,
    owner: &syn::Ident,
    fields: &[ParsedField<'_>],
    schema: &TokenStream,
) -> (TokenStream, TokenStream, TokenStream) {
    let members: Vec<_> = fields.iter().map(|field| &field.member).collect();
    let types: Vec<_> = fields.iter().map(|field| &field.syntax.ty).collect();
    let locals = fields::locals(fields.len());
    let unpacked = fields.iter().zip(&types).map(|(field, ty)| {
        field.named(
            quote!(<#ty as #schema::Attribute>::unpack(input)),
            owner,
            schema,
        )
    });
    (
        quote!(#path { #(#members: #locals),* }),
        quote!(#(<#types as #schema::Attribute>::pack(#locals, out);)*),
        quote!(#path { #(#members: #unpacked),* }),
    )
}

fn for_enum(
    name: &str,
    data: &DataEnum,
    schema: &TokenStream,
    errors: &mut Errors,
) -> (TokenStream, TokenStream, TokenStream) {
    let (mut described, mut pack_arms, mut unpack_arms, mut names) =
        (vec![], vec![], vec![], vec![]);
    for (variant, index) in data.variants.iter().zip(0_u32..) {
        let known = [("was", OptionKind::Names), ("label", OptionKind::Text)];
        let options = MacroOptions::read(&variant.attrs, "attribute", &known, errors);
        let (ident, label, was) = (&variant.ident, options.text("label"), options.was());
        let variant_name = ident.unraw().to_string();
        let fields = read_variant(&variant.fields, errors);
        let types = fields.iter().map(|field| &field.syntax.ty);
        let shapes = quote!(#(<#types as #schema::Attribute>::shape(shapes)),*);
        let shape = match &variant.fields {
            _ if fields.is_empty() => None,
            Fields::Named(_) => {
                let infos = fields.iter().map(|field| field.attribute_info(schema));
                Some(quote!(shapes.define_variant_fields(#variant_name, const { &[#(#infos),*] })))
            }
            _ if fields.len() == 1 => Some(shapes),
            _ => Some(quote!(#schema::Shape::Tuple(::std::vec![#shapes]))),
        };
        let shape = shape.map_or(quote!(None), |shape| quote!(Some(#shape)));
        described.push(quote!(#schema::Variant::new(#variant_name, #label, &[#(#was),*], ::core::option::Option::#shape)));
        let (pattern, pack, unpack) = packing(&quote!(Self::#ident), ident, &fields, schema);
        pack_arms.push(quote!(#pattern => { #schema::Attribute::pack(&#index, out); #pack }));
        unpack_arms.push(quote!(#index => #unpack,));
        names.push((variant_name, was));
    }
    errors.check_was("variant", &names);
    (
        quote!(shapes.define_enum::<Self>(#name, |shapes| ::std::vec![#(#described),*])),
        quote!(match self { #(#pack_arms)* }),
        quote!(match <u32 as #schema::Attribute>::unpack(input) {
            #(#unpack_arms)*
            _ => ::core::panic!("a packed value names no variant"),
        }),
    )
}
