//! The derives for plugin types: components, kinds, menus, resources, events and data assets.

use proc_macro2::TokenStream;
use quote::{ToTokens, quote, quote_spanned};
use syn::ext::IdentExt;
use syn::spanned::Spanned;
use syn::{Data, DeriveInput};

use crate::fields::{self, ParsedField};
use crate::options::{Errors, MacroOptions, OptionKind, items};
use crate::{externs, menu};

#[derive(Clone, Copy, PartialEq)]
pub(crate) enum DerivedRole {
    Component,
    Kind,
    Menu,
    Resource,
    Event,
    Data,
}

pub(crate) fn derive(input: &DeriveInput, role: DerivedRole) -> TokenStream {
    let mut errors = Errors::default();
    let ident = &input.ident;
    let Data::Struct(data) = &input.data else {
        let message = "a plugin is a struct; to use an enum as a field's type, derive `Attribute`";
        errors.add(ident, message);
        return quote!(#errors);
    };
    if !input.generics.params.is_empty() {
        errors.add(&input.generics, "a plugin cannot be generic, because scenes store it by name; write one struct for each use");
        return quote!(#errors);
    }
    let options = MacroOptions::read(&input.attrs, "plugin", &known_options(role), &mut errors);
    let fields = fields::read(&data.fields, &mut errors);
    let carried = fields.iter().filter(|it| !it.options.has("rebuilt"));
    let rows = carried.map(|it| row(it, options.has("expose_all"), role));
    let (infos, accessors): (Vec<_>, Vec<_>) = rows.unzip();
    let menus: Vec<_> = fields
        .iter()
        .filter_map(|field| menu::info(&field.name, &field.syntax.attrs, &mut errors))
        .collect();
    let settings = settings(input, &options, role, &mut errors);
    let default = default_impl(input, &options, &fields, &mut errors);
    let marker = match role {
        DerivedRole::Component | DerivedRole::Kind => {
            Some(quote!(impl ::tenon_kit::Component for #ident {}))
        }
        DerivedRole::Resource => Some(quote!(impl ::tenon_kit::Resource for #ident {})),
        DerivedRole::Event => Some(quote!(impl ::tenon_kit::Event for #ident {})),
        DerivedRole::Data => Some(quote!(impl ::tenon_kit::DataAsset for #ident {})),
        DerivedRole::Menu => None,
    };
    let register = if role == DerivedRole::Menu {
        quote!(register_in_editor)
    } else {
        quote!(register)
    };
    let dependencies = externs::mention_all();
    let indices = 0..infos.len();
    quote! {
        #errors
        #[allow(unused_imports, unused_parens, clippy::all)]
        const _: () = {
            use ::tenon_kit::__private::{NoActions as _, NotAttribute as _, NotCarried as _, ThroughSerdeProbe as _};
            #dependencies
            #default
            #marker

            impl ::tenon_kit::Plugin for #ident {
                const INFO: ::tenon_kit::TypeInfo = ::tenon_kit::TypeInfo {
                    fields: &[#(#infos),*],
                    field_menus: &[#(#menus),*],
                    actions: Self::TENON_ACTIONS.0,
                    action_menus: Self::TENON_ACTIONS.1,
                    #settings
                };

                fn field(&mut self, index: usize) -> ::core::option::Option<&mut dyn ::tenon_kit::schema::Packed> {
                    match index {
                        #(#indices => #accessors,)*
                        _ => ::core::option::Option::None,
                    }
                }
            }

            ::tenon_kit::#register!(#ident);
        };
    }
}

fn known_options(role: DerivedRole) -> Vec<(&'static str, OptionKind)> {
    let mut known = vec![
        ("name", OptionKind::Text),
        ("was", OptionKind::Names),
        ("label", OptionKind::Text),
        ("version", OptionKind::Expr("1")),
        ("migrate", OptionKind::Expr("Self::migrate")),
        ("expose_all", OptionKind::Nothing),
        ("no_default", OptionKind::Nothing),
    ];
    if matches!(role, DerivedRole::Component | DerivedRole::Kind) {
        known.extend(["before", "after"].map(|key| (key, OptionKind::Expr("OtherType"))));
    }
    match role {
        DerivedRole::Kind => known.push(("shelf", OptionKind::Expr("Primitives"))),
        DerivedRole::Menu => known.push(("tool", OptionKind::Nothing)),
        _ => {}
    }
    known
}

/// A field's row in the table, and the expression that lends it out.
fn row(field: &ParsedField<'_>, expose_all: bool, role: DerivedRole) -> (TokenStream, TokenStream) {
    let schema = quote!(::tenon_kit::schema);
    let (name, member, ty) = (&field.name, &field.member, &field.syntax.ty);
    let private = quote!(::tenon_kit::__private);
    if role == DerivedRole::Data || field.marker("attribute").or(field.marker("menu")).is_some() {
        let lent = quote!(#private::FieldProbe::<#ty>::attribute(&mut self.#member));
        return (field.attribute_info(&schema), lent);
    }
    let is_exposed = expose_all && field.marker("state").is_none();
    let type_name = ty
        .to_token_stream()
        .to_string()
        .replace(" :: ", "::")
        .replace(" < ", "<")
        .replace(" >", ">");
    let shapes = quote!([#private::FieldProbe::<#ty>::SHAPE, #private::SerdeProbe::<#ty>::SHAPE]);
    let info = quote!(#private::probed_field(#name, #type_name, #shapes, #is_exposed));
    // The warning for a field that cannot be carried points at this word.
    let at_field = (field.syntax.ident.as_ref()).map_or_else(|| ty.span(), syn::Ident::span);
    let carried = quote_spanned!(at_field=> carried);
    let probe = quote!(#private::FieldProbe::<#ty>(::core::marker::PhantomData));
    (
        field.info(&schema, &info),
        quote!(#probe.#carried(&mut self.#member)),
    )
}

/// The rest of the `TypeInfo` literal.
fn settings(
    input: &DeriveInput,
    options: &MacroOptions,
    role: DerivedRole,
    errors: &mut Errors,
) -> TokenStream {
    let name = if options.has("name") {
        options.text("name")
    } else {
        input.ident.unraw().to_string()
    };
    if name.is_empty() || name.contains(['.', '$']) {
        let message = "a name cannot be empty or hold `.` or `$`";
        errors.add(options.expr("name"), message);
    }
    errors.check_was("type", &[(name.clone(), options.was())]);
    let mut settings = options.naming(&input.attrs);
    match (options.expr("version"), options.expr("migrate")) {
        (Some(version), Some(migrate)) => settings
            .extend(quote!(version: #version, migrate: ::core::option::Option::Some(#migrate),)),
        (Some(version), None) => settings.extend(quote!(version: #version,)),
        (None, Some(migrate)) => errors.add(
            migrate,
            "this runs only when the version rises; add `version = 1`",
        ),
        (None, None) => {}
    }
    for key in ["before", "after"] {
        if let (Some(meta), Some(others)) = (options.meta(key), options.expr(key).map(items)) {
            let key = meta.path();
            settings.extend(quote!(#key: &[#(::tenon_kit::type_of::<#others>()),*],));
        }
    }
    let role = match role {
        DerivedRole::Component => quote!(Component),
        DerivedRole::Kind => {
            let shelf = options
                .expr("shelf")
                .map_or(quote!(Entities), ToTokens::to_token_stream);
            if ["Primitives", "Lights", "Entities"].contains(&shelf.to_string().as_str()) {
                quote!(Kind(::tenon_kit::schema::Shelf::#shelf))
            } else {
                errors.add(shelf, "write `Primitives`, `Lights` or `Entities`");
                quote!(Component)
            }
        }
        DerivedRole::Menu if options.has("tool") => quote!(Tool),
        DerivedRole::Menu => quote!(Menu),
        DerivedRole::Resource => quote!(Resource),
        DerivedRole::Event => quote!(Event),
        DerivedRole::Data => quote!(Data),
    };
    quote!(#settings ..::tenon_kit::TypeInfo::new(#name, ::tenon_kit::schema::Role::#role))
}

fn default_impl(
    input: &DeriveInput,
    options: &MacroOptions,
    fields: &[ParsedField<'_>],
    errors: &mut Errors,
) -> Option<TokenStream> {
    if options.has("no_default") {
        let message = "with `no_default`, defaults come from your `impl Default`; set it there";
        fields::refuse_defaults(fields, message, errors);
        return None;
    }
    Some(fields::default_impl(
        input,
        fields,
        &quote!(::tenon_kit::schema),
    ))
}
