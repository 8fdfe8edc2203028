//! Reads `#[name(key = value, flag)]` options, and collects every mistake.

use std::fmt::Display;

use proc_macro2::TokenStream;
use quote::{ToTokens, quote};
use syn::punctuated::Punctuated;
use syn::{Attribute, Expr, ExprLit, Lit, LitStr, Meta, Token};

/// The mistakes in one item, so that the author sees them all at once.
#[derive(Default)]
pub(crate) struct Errors(Vec<syn::Error>);

impl Errors {
    pub(crate) fn add(&mut self, at: impl ToTokens, message: impl Display) {
        self.0.push(syn::Error::new_spanned(at, message));
    }

    pub(crate) fn keep<T>(&mut self, result: syn::Result<T>) -> Option<T> {
        result.map_err(|error| self.0.push(error)).ok()
    }

    /// Reports each earlier name that a sibling has, or also claims.
    pub(crate) fn check_was(&mut self, what: &str, members: &[(String, Vec<LitStr>)]) {
        let mut claimed = Vec::new();
        for was in members.iter().flat_map(|(_, was)| was) {
            let name = was.value();
            if members.iter().any(|(live, _)| *live == name) {
                self.add(was, format!("`{name}` is still the name of a {what}; remove this `was`, or rename that {what}"));
            } else if claimed.contains(&name) {
                self.add(
                    was,
                    format!("another `was` already claims `{name}`; remove one of the two"),
                );
            }
            claimed.push(name);
        }
    }
}

impl ToTokens for Errors {
    fn to_tokens(&self, tokens: &mut TokenStream) {
        tokens.extend(self.0.iter().map(syn::Error::to_compile_error));
    }
}

/// What an option takes.
#[derive(Clone, Copy)]
pub(crate) enum OptionKind {
    Nothing,
    Text,
    /// One string, or an array of them. It may be repeated.
    Names,
    /// An expression, with an example of one.
    Expr(&'static str),
}

/// The valid options of one item.
#[derive(Default)]
pub(crate) struct MacroOptions(Vec<(&'static str, Meta)>);

impl MacroOptions {
    /// Reads every `#[name(...)]` among `attrs`.
    pub(crate) fn read(
        attrs: &[Attribute],
        name: &str,
        known: &[(&'static str, OptionKind)],
        errors: &mut Errors,
    ) -> Self {
        let mut options = Self::default();
        let is_wanted =
            |attr: &&Attribute| attr.path().is_ident(name) && !matches!(attr.meta, Meta::Path(_));
        for attr in attrs.iter().filter(is_wanted) {
            let metas =
                errors.keep(attr.parse_args_with(Punctuated::<Meta, Token![,]>::parse_terminated));
            options.extend(metas.into_iter().flatten(), known, errors);
        }
        options
    }

    pub(crate) fn extend(
        &mut self,
        metas: impl Iterator<Item = Meta>,
        known: &[(&'static str, OptionKind)],
        errors: &mut Errors,
    ) {
        for meta in metas {
            let Some(&(key, takes)) = known.iter().find(|(key, _)| meta.path().is_ident(key))
            else {
                let keys: Vec<_> = known.iter().map(|(key, _)| format!("`{key}`")).collect();
                let (written, keys) = (meta.path().to_token_stream(), keys.join(", "));
                let message = format!("unknown option `{written}`; write one of {keys}");
                errors.add(&written, message);
                continue;
            };
            let value = meta.require_name_value().ok().map(|pair| &pair.value);
            let (valid, example) = match takes {
                OptionKind::Nothing => (matches!(meta, Meta::Path(_)), String::new()),
                OptionKind::Text => (value.and_then(text).is_some(), " = \"...\"".into()),
                OptionKind::Names => (
                    value.is_some_and(|v| items(v).all(|item| text(item).is_some())),
                    " = \"old_name\"".into(),
                ),
                OptionKind::Expr(example) => (value.is_some(), format!(" = {example}")),
            };
            if !valid {
                errors.add(&meta, format!("write `{key}{example}`"));
            } else if self.has(key) && !matches!(takes, OptionKind::Names) {
                errors.add(&meta, format!("`{key}` is given twice; remove one"));
            } else {
                self.0.push((key, meta));
            }
        }
    }

    pub(crate) fn meta(&self, key: &str) -> Option<&Meta> {
        let (_, meta) = self.0.iter().find(|(name, _)| *name == key)?;
        Some(meta)
    }

    pub(crate) fn has(&self, key: &str) -> bool {
        self.meta(key).is_some()
    }

    pub(crate) fn expr(&self, key: &str) -> Option<&Expr> {
        Some(&self.meta(key)?.require_name_value().ok()?.value)
    }

    pub(crate) fn text(&self, key: &str) -> String {
        let literal = self.expr(key).and_then(text);
        literal.map(LitStr::value).unwrap_or_default()
    }

    /// The names of every `was`.
    pub(crate) fn was(&self) -> Vec<LitStr> {
        let metas = self.0.iter().filter(|(key, _)| *key == "was");
        let pairs = metas.filter_map(|(_, meta)| meta.require_name_value().ok());
        let names = pairs.flat_map(|pair| items(&pair.value));
        names.filter_map(text).cloned().collect()
    }

    /// `was`, `label` and `tooltip`, as fields of a struct literal.
    pub(crate) fn naming(&self, attrs: &[Attribute]) -> TokenStream {
        let (was, label, tooltip) = (self.was(), self.text("label"), doc_comment(attrs));
        quote!(was: &[#(#was),*], label: #label, tooltip: #tooltip,)
    }
}

pub(crate) fn text(expr: &Expr) -> Option<&LitStr> {
    match expr {
        Expr::Lit(ExprLit {
            lit: Lit::Str(text),
            ..
        }) => Some(text),
        _ => None,
    }
}

/// The items of an array, or the expression itself.
pub(crate) fn items(expr: &Expr) -> impl Iterator<Item = &Expr> {
    match expr {
        Expr::Array(array) => array.elems.iter().collect(),
        _ => vec![expr],
    }
    .into_iter()
}

/// The doc comment, with the lines of each paragraph joined.
pub(crate) fn doc_comment(attrs: &[Attribute]) -> String {
    let lines: Vec<String> = attrs
        .iter()
        .filter(|attr| attr.path().is_ident("doc"))
        .filter_map(|attr| text(&attr.meta.require_name_value().ok()?.value))
        .map(|line| line.value().trim().into())
        .collect();
    let paragraphs: Vec<_> = lines
        .split(String::is_empty)
        .filter(|p| !p.is_empty())
        .map(|p| p.join(" "))
        .collect();
    paragraphs.join("\n\n")
}
