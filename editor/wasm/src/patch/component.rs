//! Puts a patch and its base in the place of a component's main module.

use wasm_encoder::{
    Alias, Component, ComponentAliasSection, ComponentImportSection, ComponentSectionId,
    ComponentTypeRef, CoreTypeSection, ExportKind, InstanceSection, ModuleArg, ModuleType,
    RawSection,
};
use wasmparser::{ComponentAlias, ExternalKind, Instance, Parser, Payload};

use super::BASE;

/// A component's own sections, without those of what is nested in it.
fn sections(component: &[u8]) -> Option<Vec<Payload<'_>>> {
    let (mut parser, mut rest, mut sections) = (Parser::new(0), component, Vec::new());
    loop {
        let wasmparser::Chunk::Parsed { consumed, payload } = parser.parse(rest, true).ok()? else {
            return None;
        };
        let nested = match &payload {
            Payload::End(_) => return Some(sections),
            Payload::ModuleSection {
                unchecked_range, ..
            }
            | Payload::ComponentSection {
                unchecked_range, ..
            } => unchecked_range.len(),
            _ => 0,
        };
        rest = rest.get(consumed + nested..)?;
        sections.push(payload);
    }
}

/// The component with `patch` as its first module and an imported base as its second, and where
/// `patch` starts in it. The base gets the main module's arguments, and the patch gets the base.
pub(super) fn with_patch(
    component: &[u8],
    patch: &[u8],
    base: &ModuleType,
) -> Option<(Vec<u8>, usize)> {
    let (mut out, mut patch_start) = (Component::new(), None);
    // The original's core instances so far, and which of them is the main module's.
    let (mut instances, mut main) = (0, None);
    let moved =
        |index: u32, main: Option<u32>| index + u32::from(main.is_some_and(|main| index >= main));
    for section in sections(component)? {
        let Some((id, range)) = section.as_section() else {
            continue;
        };
        match section {
            Payload::ModuleSection { .. } if patch_start.is_none() => {
                out.section(&RawSection { id, data: patch });
                patch_start = Some(out.as_slice().len() - patch.len());
                let mut types = CoreTypeSection::new();
                types.ty().module(base);
                out.section(&types);
                let mut imports = ComponentImportSection::new();
                out.section(imports.import(BASE, ComponentTypeRef::Module(0)));
            }
            Payload::InstanceSection(reader) => {
                let mut section = InstanceSection::new();
                for instance in reader {
                    match instance.ok()? {
                        Instance::Instantiate { module_index, args } => {
                            let args = (args.iter())
                                .map(|arg| (arg.name, ModuleArg::Instance(moved(arg.index, main))));
                            section.instantiate(module_index + 1, args.collect::<Vec<_>>());
                            if module_index == 0 {
                                section.instantiate(0, [(BASE, ModuleArg::Instance(instances))]);
                                main.replace(instances).is_none().then_some(())?;
                            }
                        }
                        Instance::FromExports(exports) => {
                            let exports = (exports.iter())
                                .map(|it| Some((it.name, kind(it.kind)?, it.index)));
                            section.export_items(exports.collect::<Option<Vec<_>>>()?);
                        }
                    }
                    instances += 1;
                }
                out.section(&section);
            }
            Payload::ComponentAliasSection(reader) => {
                let aliases =
                    Result::<Vec<_>, _>::from_iter(reader.into_iter_with_offsets()).ok()?;
                let ends = aliases.iter().skip(1).map(|it| it.0).chain([range.end]);
                for ((start, alias), end) in aliases.iter().zip(ends) {
                    if let ComponentAlias::CoreInstanceExport {
                        kind: of,
                        instance_index,
                        name,
                    } = *alias
                    {
                        let alias = Alias::CoreInstanceExport {
                            instance: moved(instance_index, main),
                            kind: kind(of)?,
                            name,
                        };
                        out.section(ComponentAliasSection::new().alias(alias));
                    } else {
                        // A section of this one alias, as it was.
                        let id = ComponentSectionId::Alias.into();
                        let data = &[&[1], &component[*start..end]].concat();
                        out.section(&RawSection { id, data });
                    }
                }
            }
            Payload::CoreTypeSection(_) => return None,
            // These hold only names, by indices that have moved.
            Payload::CustomSection(_) => {}
            _ => {
                let data = component.get(range)?;
                out.section(&RawSection { id, data });
            }
        }
    }
    main.and(Some((out.finish(), patch_start?)))
}

fn kind(kind: ExternalKind) -> Option<ExportKind> {
    match kind {
        ExternalKind::Func => Some(ExportKind::Func),
        ExternalKind::Table => Some(ExportKind::Table),
        ExternalKind::Memory => Some(ExportKind::Memory),
        ExternalKind::Global => Some(ExportKind::Global),
        _ => None,
    }
}
