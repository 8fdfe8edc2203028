//! `#[actions]`.

use proc_macro2::TokenStream;
use quote::{quote, quote_spanned};
use syn::ext::IdentExt;
use syn::spanned::Spanned;
use syn::{ImplItem, ItemImpl, ReturnType};

use crate::menu;
use crate::options::{Errors, MacroOptions, OptionKind};

const OPTIONS: &[(&str, OptionKind)] = &[
    ("label", OptionKind::Text),
    ("was", OptionKind::Names),
    ("skip", OptionKind::Nothing),
];

pub(crate) fn expand(arguments: &TokenStream, mut block: ItemImpl) -> TokenStream {
    let mut errors = Errors::default();
    if !arguments.is_empty() {
        let message = "write `#[actions]`; options go on each function, as `#[action(...)]`";
        errors.add(arguments, message);
    }
    if let Some((_, name, _)) = &block.trait_ {
        let message = "put `#[actions]` on a plain `impl` block, with no trait";
        errors.add(name, message);
        return quote!(#errors #block);
    }
    let (mut actions, mut menus, mut names) = (vec![], vec![], vec![]);
    for item in &mut block.items {
        let ImplItem::Fn(function) = item else {
            continue;
        };
        let attrs = function.attrs.clone();
        function
            .attrs
            .retain(|attr| !attr.path().is_ident("action") && !attr.path().is_ident("menu"));
        let options = MacroOptions::read(&attrs, "action", OPTIONS, &mut errors);
        if options.has("skip") {
            continue;
        }
        let (signature, ident) = (&function.sig, &function.sig.ident);
        let name = ident.unraw().to_string();
        let is_menu_item = attrs.iter().any(|attr| attr.path().is_ident("menu"));
        let takes_state = is_menu_item && signature.inputs.len() == 3;
        let borrows_self = signature
            .receiver()
            .is_some_and(|receiver| receiver.reference.is_some());
        if !borrows_self
            || signature.inputs.len() != 2 && !takes_state
            || !matches!(signature.output, ReturnType::Default)
        {
            errors.add(signature, format!("write `fn {ident}(&mut self, cx: &mut Context)`, or mark a helper `#[action(skip)]`"));
            continue;
        }
        let state = takes_state.then(|| quote!(_on));
        let run = quote_spanned!(signature.span()=> Self::#ident);
        let naming = options.naming(&attrs);
        let cfgs = Vec::from_iter(attrs.iter().filter(|attr| attr.path().is_ident("cfg")));
        actions.push(quote!(#(#cfgs)* ::tenon_kit::ActionInfo {
            name: #name,
            #naming
            takes_state: #takes_state,
            run: |plugin, cx, _on| #run(plugin.downcast_mut::<Self>().unwrap(), cx, #state),
        }));
        menus.extend(menu::info(&name, &attrs, &mut errors).map(|info| quote!(#(#cfgs)* #info)));
        names.push((name, options.was()));
    }
    errors.check_was("function", &names);
    let ty = &block.self_ty;
    // An inherent constant shadows the empty one that `NoActions` gives every type.
    quote! {
        #errors
        #block
        impl #ty {
            #[doc(hidden)]
            pub const TENON_ACTIONS: ::tenon_kit::__private::Actions = (&[#(#actions),*], &[#(#menus),*]);
        }
    }
}
