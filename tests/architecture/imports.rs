//! The import graph of a crate's files, without test code.

use std::collections::{BTreeMap, BTreeSet};
use std::fs;
use std::path::Path;

use proc_macro2::{TokenStream, TokenTree};
use quote::ToTokens;
use syn::{Item, UseTree};

/// A module or item path, one element per segment. The crate root is empty.
pub type Segments = Vec<String>;

/// For each module, the modules that define the items it uses. Re-exports are followed.
pub type ImportGraph = BTreeMap<Segments, BTreeSet<Segments>>;

#[derive(Default)]
struct Module {
    /// The path that each `use` binds, by bound name.
    imports: BTreeMap<String, Segments>,
    /// Every path outside `use` and `mod` items, including those in macro arguments.
    paths: BTreeSet<Segments>,
}

type Modules = BTreeMap<Segments, Module>;

/// Builds the graph of the crate whose `lib.rs` is in `source_directory`.
pub fn build_import_graph(source_directory: &Path) -> ImportGraph {
    let mut modules = Modules::new();
    load_module(source_directory, Vec::new(), &mut modules);
    let find_dependencies = |(name, module): (&Segments, &Module)| {
        let targets = module.paths.iter().filter_map(|path| resolve_path(&modules, name, path));
        (name.clone(), targets.filter(|target| target != name).collect())
    };
    modules.iter().map(find_dependencies).collect()
}

fn load_module(source_directory: &Path, name: Segments, modules: &mut Modules) {
    let base = source_directory.join(name.join("/"));
    let candidates = [base.join("lib.rs"), base.join("mod.rs"), base.with_extension("rs")];
    let file = candidates.iter().find(|file| file.is_file()).unwrap();
    let mut module = Module::default();
    for item in syn::parse_file(&fs::read_to_string(file).unwrap()).unwrap().items {
        match item {
            Item::Mod(child)
                if child.attrs.iter().any(|it| {
                    it.path().is_ident("cfg") && it.to_token_stream().to_string().contains("test")
                }) => {}
            Item::Mod(child) if child.content.is_none() => {
                let child_name = [name.clone(), vec![child.ident.to_string()]].concat();
                load_module(source_directory, child_name, modules);
            }
            Item::Use(import) => collect_imports(&import.tree, Vec::new(), &mut module.imports),
            other => collect_paths(other.to_token_stream(), &mut module.paths),
        }
    }
    modules.insert(name, module);
}

fn collect_imports(tree: &UseTree, mut path: Segments, imports: &mut BTreeMap<String, Segments>) {
    let (segment, alias) = match tree {
        UseTree::Path(prefix) => {
            path.push(prefix.ident.to_string());
            return collect_imports(&prefix.tree, path, imports);
        }
        UseTree::Group(group) => {
            return group.items.iter().for_each(|it| collect_imports(it, path.clone(), imports));
        }
        UseTree::Name(name) => (&name.ident, None),
        UseTree::Rename(rename) => (&rename.ident, Some(rename.rename.to_string())),
        _ => return,
    };
    if segment != "self" {
        path.push(segment.to_string());
    }
    imports.insert(alias.unwrap_or_else(|| path[path.len() - 1].clone()), path);
}

fn collect_paths(tokens: TokenStream, paths: &mut BTreeSet<Segments>) {
    let (mut path, mut punctuation) = (Segments::new(), String::new());
    for token in tokens {
        match token {
            TokenTree::Punct(mark) => {
                punctuation.push(mark.as_char());
                continue;
            }
            TokenTree::Ident(name) if punctuation == "::" => path.push(name.to_string()),
            // A field or method name is not a path.
            TokenTree::Ident(name) if punctuation.trim_start_matches('?') != "." => {
                paths.insert(std::mem::replace(&mut path, vec![name.to_string()]));
            }
            TokenTree::Group(group) => collect_paths(group.stream(), paths),
            _ => {}
        }
        punctuation.clear();
    }
    paths.insert(path);
}

/// The module that defines the item which `path` names in `scope`, if it is in this crate.
fn resolve_path(modules: &Modules, scope: &[String], path: &[String]) -> Option<Segments> {
    let mut current = scope.to_vec();
    for (index, segment) in path.iter().enumerate() {
        let rest = &path[index + 1..];
        let child = [current.clone(), vec![segment.clone()]].concat();
        match segment.as_str() {
            "crate" => current.clear(),
            "super" => drop(current.pop()),
            "self" => {}
            _ if modules.contains_key(&child) && !rest.is_empty() => current = child,
            _ => {
                return match modules[&current].imports.get(segment) {
                    Some(import) if import[0] != *segment || modules.contains_key(&child) => {
                        resolve_path(modules, &current, &[import, rest].concat())
                    }
                    Some(_) => None,
                    None => (index > 0 && !modules.contains_key(&child)).then_some(current),
                };
            }
        }
    }
    None
}
