//! A field's options, and its row in the table of fields.

use proc_macro2::TokenStream;
use quote::{ToTokens, format_ident, quote, quote_spanned};
use syn::ext::IdentExt;
use syn::spanned::Spanned;
use syn::{DeriveInput, Expr, ExprRange, Ident, Member, RangeLimits};

use crate::condition;
use crate::options::{Errors, MacroOptions, OptionKind, text};

const ATTRIBUTE: &[(&str, OptionKind)] = &[
    ("default", OptionKind::Expr("1.0")),
    ("range", OptionKind::Expr("0.0..=1.0")),
    ("was", OptionKind::Names),
    ("label", OptionKind::Text),
    ("step", OptionKind::Expr("0.1")),
    ("unit", OptionKind::Text),
    ("multiline", OptionKind::Nothing),
    ("read_only", OptionKind::Nothing),
    ("hidden", OptionKind::Nothing),
    ("required", OptionKind::Nothing),
    ("group", OptionKind::Text),
    ("category", OptionKind::Text),
    ("show_if", OptionKind::Expr("kind == Kind::Bar")),
];
const STATE: &[(&str, OptionKind)] = &[
    ("default", OptionKind::Expr("1.0")),
    ("was", OptionKind::Names),
    ("rebuilt", OptionKind::Nothing),
];
const NUMBERS: &[&str] = &[
    "i8", "i16", "i32", "i64", "i128", "isize", "u8", "u16", "u32", "u64", "u128", "usize", "f32",
    "f64",
];

pub(crate) struct ParsedField<'a> {
    pub(crate) syntax: &'a syn::Field,
    pub(crate) member: Member,
    pub(crate) name: String,
    pub(crate) options: MacroOptions,
    /// Its row's `show_if`.
    condition: Option<TokenStream>,
}

/// Reads the fields of a struct or a variant.
pub(crate) fn read<'a>(fields: &'a syn::Fields, errors: &mut Errors) -> Vec<ParsedField<'a>> {
    let mut fields: Vec<_> = fields
        .iter()
        .zip(fields.members())
        .map(|(syntax, member)| ParsedField::read(syntax, member, errors))
        .collect();
    let names = Vec::from_iter(fields.iter().map(|f| (f.name.clone(), f.options.was())));
    errors.check_was("field", &names);
    for index in 0..fields.len() {
        let written = fields[index].options.expr("show_if");
        let condition = written.and_then(|it| errors.keep(condition::read(it, &fields)));
        fields[index].condition = condition;
    }
    fields
}

/// The names that a pattern binds so many fields to.
pub(crate) fn locals(count: usize) -> Vec<Ident> {
    Vec::from_iter((0..count).map(|index| format_ident!("field_{index}")))
}

/// Reports each `default`, for a type that has an `impl Default` of its own.
pub(crate) fn refuse_defaults(fields: &[ParsedField<'_>], message: &str, errors: &mut Errors) {
    for default in fields.iter().filter_map(|it| it.options.meta("default")) {
        errors.add(default, message);
    }
}

/// Implements `Default` from the fields' `default` options.
pub(crate) fn default_impl(
    input: &DeriveInput,
    fields: &[ParsedField<'_>],
    schema: &TokenStream,
) -> TokenStream {
    let ident = &input.ident;
    let members = fields.iter().map(|field| &field.member);
    let values = fields
        .iter()
        .map(|it| it.named(it.initial(), ident, schema));
    let checks = fields.iter().filter_map(ParsedField::check_default);
    let mut generics = input.generics.clone();
    (generics.type_params_mut())
        .for_each(|it| it.bounds.push(syn::parse_quote!(::core::default::Default)));
    let (impl_generics, type_generics, where_clause) = generics.split_for_impl();
    // A constant that is not used is evaluated only for a type with no parameters.
    let check = generics
        .params
        .is_empty()
        .then(|| quote!(const _: () = #ident::TENON_CHECK_DEFAULTS;));
    quote! {
        #[allow(dead_code)]
        impl #impl_generics #ident #type_generics #where_clause {
            const TENON_CHECK_DEFAULTS: () = { #(#checks)* };
        }
        #check

        #[automatically_derived]
        impl #impl_generics ::core::default::Default for #ident #type_generics #where_clause {
            fn default() -> Self {
                Self { #(#members: #values),* }
            }
        }
    }
}

impl<'a> ParsedField<'a> {
    fn read(syntax: &'a syn::Field, member: Member, errors: &mut Errors) -> Self {
        let name = match &member {
            Member::Named(ident) => ident.unraw().to_string(),
            Member::Unnamed(index) => index.index.to_string(),
        };
        let mut field = Self {
            syntax,
            member,
            name,
            options: MacroOptions::default(),
            condition: None,
        };
        field.options = match (field.marker("state"), field.marker("attribute")) {
            (Some(state), Some(_)) => {
                let message = "a field is an attribute or runtime state; remove one of the two";
                errors.add(state, message);
                MacroOptions::default()
            }
            (Some(_), None) => MacroOptions::read(&syntax.attrs, "state", STATE, errors),
            (None, _) => MacroOptions::read(&syntax.attrs, "attribute", ATTRIBUTE, errors),
        };
        if let (Some(range), None) = (field.options.expr("range"), field.range()) {
            errors.add(range, "write a range, such as `0.0..=1.0` or `1..`");
        }
        field
    }

    /// The field's `#[name]`, if it has one.
    pub(crate) fn marker(&self, name: &str) -> Option<&'a syn::Attribute> {
        let attrs = &self.syntax.attrs;
        attrs.iter().find(|attr| attr.path().is_ident(name))
    }

    fn range(&self) -> Option<&ExprRange> {
        match self.options.expr("range")? {
            Expr::Range(range) => Some(range),
            _ => None,
        }
    }

    /// The row of a field that must be an attribute.
    pub(crate) fn attribute_info(&self, schema: &TokenStream) -> TokenStream {
        let (name, ty) = (&self.name, &self.syntax.ty);
        self.info(schema, &quote!(#schema::FieldInfo::attribute::<#ty>(#name)))
    }

    /// The row that adds this field's hints to `base`.
    pub(crate) fn info(&self, schema: &TokenStream, base: &TokenStream) -> TokenStream {
        let mut hints = self.options.naming(&self.syntax.attrs);
        for (key, takes) in ATTRIBUTE
            .iter()
            .filter(|(key, _)| !["label", "required"].contains(key))
        {
            let Some(path) = self.options.meta(key).map(syn::Meta::path) else {
                continue;
            };
            let value = self.options.expr(key);
            hints.extend(match takes {
                OptionKind::Nothing => quote!(#path: true,),
                OptionKind::Text => quote!(#path: #value,),
                _ => continue,
            });
        }
        let number = |expr: Option<&Expr>| match expr {
            Some(expr) => quote!(::core::option::Option::Some((#expr) as f64)),
            None => quote!(::core::option::Option::None),
        };
        if self.options.has("required") {
            let ty = &self.syntax.ty;
            hints.extend(quote!(range: #schema::FieldInfo::required::<#ty>(),));
        } else if let Some(range) = self.range() {
            let (min, max) = (number(range.start.as_deref()), number(range.end.as_deref()));
            let excludes_max = matches!(range.limits, RangeLimits::HalfOpen(_));
            hints.extend(quote!(range: ::core::option::Option::Some(#schema::Range { min: #min, max: #max, excludes_max: #excludes_max }),));
        }
        if self.options.has("step") {
            let step = number(self.options.expr("step"));
            hints.extend(quote!(step: #step,));
        }
        hints.extend(self.condition.iter().map(|it| quote!(show_if: #it,)));
        quote!(#schema::FieldInfo { #hints ..#base })
    }

    /// `value`, which if it is an `EntityRef` learns that it is this field of `owner`.
    pub(crate) fn named(
        &self,
        value: TokenStream,
        owner: &Ident,
        schema: &TokenStream,
    ) -> TokenStream {
        let syn::Type::Path(ty) = &self.syntax.ty else {
            return value;
        };
        if (ty.path.segments.last()).is_none_or(|last| last.ident != "EntityRef") {
            return value;
        }
        let name = format!("{}.{}", owner.unraw(), self.name);
        quote!(<#ty as #schema::Attribute>::in_field(#value, &#name))
    }

    /// The expression for the field's first value.
    fn initial(&self) -> TokenStream {
        match self.options.expr("default") {
            Some(expr) if text(expr).is_some() => {
                quote_spanned!(expr.span()=> ::core::convert::Into::into(#expr))
            }
            Some(expr) => expr.to_token_stream(),
            None => quote_spanned!(self.syntax.ty.span()=> ::core::default::Default::default()),
        }
    }

    /// Fails to compile if a number's constant default is outside its range.
    fn check_default(&self) -> Option<TokenStream> {
        let (range, ty) = (self.range()?, &self.syntax.ty);
        let default = self.options.expr("default");
        if !NUMBERS.contains(&ty.to_token_stream().to_string().as_str())
            || !default.is_none_or(is_constant)
        {
            return None;
        }
        let (span, value, message) = match default {
            Some(default) => (
                default.span(),
                quote!(#default),
                "this default is outside the field's range; change one of them",
            ),
            None => (
                range.span(),
                quote!(0 as #ty),
                "the default of 0 is outside this range; add `default = ...`",
            ),
        };
        let below = match range.limits {
            RangeLimits::HalfOpen(_) => quote!(<),
            RangeLimits::Closed(_) => quote!(<=),
        };
        // An `f32` is compared as one, and all else as `f64`, which holds any bound that is written.
        let float = if ty.to_token_stream().to_string() == "f32" {
            quote!(f32)
        } else {
            quote!(f64)
        };
        let (min, max) = (range.start.iter(), range.end.iter());
        let fail = quote_spanned!(span=> ::core::panic!(#message));
        Some(quote! {
            {
                let value: #ty = #value;
                if !(true #(&& value as #float >= (#min) as #float)* #(&& (value as #float) #below (#max) as #float)*) { #fail }
            }
        })
    }
}

fn is_constant(expr: &Expr) -> bool {
    match expr {
        Expr::Lit(_) | Expr::Path(_) => true,
        Expr::Unary(unary) => matches!(unary.op, syn::UnOp::Neg(_)) && is_constant(&unary.expr),
        Expr::Cast(cast) => is_constant(&cast.expr),
        Expr::Group(group) => is_constant(&group.expr),
        Expr::Paren(paren) => is_constant(&paren.expr),
        Expr::Binary(binary) => is_constant(&binary.left) && is_constant(&binary.right),
        _ => false,
    }
}
