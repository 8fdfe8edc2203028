//! `#[menu(Root, "Path", ...)]`, on a field or a function.

use proc_macro2::TokenStream;
use quote::quote;
use syn::parse::ParseStream;
use syn::punctuated::Punctuated;
use syn::{Attribute, Ident, LitStr, Meta, Token};

use crate::options::{Errors, MacroOptions, OptionKind, doc_comment};

const OPTIONS: &[(&str, OptionKind)] = &[
    ("shortcut", OptionKind::Text),
    ("tooltip", OptionKind::Text),
    ("persist", OptionKind::Expr("false")),
    ("enabled", OptionKind::Expr("Self::can_run")),
];

/// The `MenuInfo` for the member called `member`, if its `attrs` make it a menu item.
pub(crate) fn info(member: &str, attrs: &[Attribute], errors: &mut Errors) -> Option<TokenStream> {
    let attr = attrs.iter().find(|attr| attr.path().is_ident("menu"))?;
    let parsed = attr.parse_args_with(|input: ParseStream<'_>| {
        let root = input.parse::<Ident>()?;
        input.parse::<Token![,]>()?;
        let path = input.parse::<LitStr>()?;
        input.parse::<Option<Token![,]>>()?;
        let metas = Punctuated::<Meta, Token![,]>::parse_terminated(input)?;
        Ok((root, path, metas))
    });
    let message = "write `#[menu(Debug, \"Submenu/Item\")]`, then any options";
    let usage = |error: syn::Error| syn::Error::new(error.span(), message);
    let (root, path, metas) = errors.keep(parsed.map_err(usage))?;
    let mut options = MacroOptions::default();
    options.extend(metas.into_iter(), OPTIONS, errors);
    if path.value().split('/').any(|part| part.trim().is_empty()) {
        let message = "a part of this path is empty; write \"Item\" or \"Submenu/Item\"";
        errors.add(&path, message);
    }
    let roots = ["File", "View", "Debug", "Tools"];
    if !roots.iter().any(|known| root == known) {
        let message = "plugins cannot add a menu; write `File`, `View`, `Debug` or `Tools`";
        errors.add(&root, message);
        return None;
    }
    let shortcut = options.text("shortcut");
    let tooltip = if options.has("tooltip") {
        options.text("tooltip")
    } else {
        doc_comment(attrs)
    };
    let persist = options
        .expr("persist")
        .map_or(quote!(true), |persist| quote!(#persist));
    let enabled = options.expr("enabled").map_or(
        quote!(|_, _| true),
        |test| quote!(|plugin, cx| #test(plugin.downcast_ref::<Self>().unwrap(), cx)),
    );
    Some(quote!(::tenon_kit::MenuInfo {
        member: #member,
        root: ::tenon_kit::schema::MenuRoot::#root,
        path: #path,
        shortcut: #shortcut,
        tooltip: #tooltip,
        persist: #persist,
        enabled: #enabled,
    }))
}
