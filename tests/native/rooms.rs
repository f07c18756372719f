//! Each room uses only those before it, and no files use each other in a ring.

use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;

use petgraph::algo::tarjan_scc;
use petgraph::graphmap::DiGraphMap;
use proc_macro2::{Delimiter, TokenStream, TokenTree};

/// Each crate's rooms, in order. Those in one string may use each other.
const CRATES: [(&str, &[&str]); 5] = [
    ("src", &["error", "ops layout walk", "job", "plan", "cpu gpu", "trace measure", "code", "text files", "api"]),
    ("web/protocol/src", &["fields js", "specs", "replies", "requests"]),
    ("web/lab/src", &["words", "state", "explore", "sentences", "pictures", "export learn own race", "counsel"]),
    ("web/engine/src", &["headroom host parcel pool", "held", "backends buffer", "files plan race run trial"]),
    (
        "web/app/src",
        &[
            "reactive",
            "browser drawing history text",
            "engine reader store",
            "own_loop",
            "controls field",
            "offers",
            "own",
            "header",
            "builder source",
            "explore",
            "learn race",
        ],
    ),
];

/// The project's crates that each may depend on.
const DEPENDENCIES: [(&str, &[&str]); 6] = [
    (".", &[]),
    ("web/protocol", &["stridelab"]),
    ("web/lab", &["stridelab"]),
    ("web/engine", &["stridelab", "stridelab-protocol"]),
    ("web/reader", &["stridelab", "stridelab-lab", "stridelab-protocol"]),
    ("web/app", &["stridelab", "stridelab-lab", "stridelab-protocol"]),
];

type Module = Vec<String>;

/// The paths that a file names. What it only passes on with `pub use` is kept apart.
#[derive(Default)]
struct Names {
    used: Vec<Vec<String>>,
    passed_on: Vec<Vec<String>>,
}

fn is_word(token: Option<&TokenTree>, word: &str) -> bool {
    matches!(token, Some(TokenTree::Ident(ident)) if ident == word)
}

/// Every path in some tokens, with those in the braces of a `use` spelled out. Macros' arguments count too.
fn paths_in(tokens: &[TokenTree], prefix: &[String], paths: &mut Vec<Vec<String>>) {
    let (mut path, mut colons) = (prefix.to_vec(), 0);
    let end = |path: &mut Vec<String>, paths: &mut Vec<Vec<String>>| {
        paths.extend(Some(std::mem::replace(path, prefix.to_vec())).filter(|path| path.len() > 1))
    };
    for token in tokens {
        match token {
            TokenTree::Punct(punct) if punct.as_char() == ':' => colons += 1,
            TokenTree::Ident(ident) => {
                if std::mem::take(&mut colons) != 2 && path.len() > prefix.len() {
                    end(&mut path, paths);
                }
                path.push(ident.to_string());
            }
            TokenTree::Group(group) => {
                let continues = std::mem::take(&mut colons) == 2 && group.delimiter() == Delimiter::Brace;
                paths_in(&Vec::from_iter(group.stream()), if continues { &path } else { &[] }, paths);
                if continues { path = prefix.to_vec() } else { end(&mut path, paths) }
            }
            _ if path.len() > prefix.len() => end(&mut path, paths),
            _ => {}
        }
    }
    if path.len() > prefix.len() {
        end(&mut path, paths);
    }
}

fn names_in(source: &str) -> Names {
    // A file's own tests may reach anywhere.
    let source = source.split("#[cfg(test)]\nmod tests {").next().unwrap();
    let tokens = Vec::from_iter(source.parse::<TokenStream>().unwrap());
    let mut names = Names::default();
    for statement in tokens.split(|token| matches!(token, TokenTree::Punct(punct) if punct.as_char() == ';')) {
        let start = statement
            .iter()
            .position(|token| is_word(Some(token), "use"))
            .filter(|&at| (1..=2).any(|before| at >= before && is_word(statement.get(at - before), "pub")));
        let (own, passed_on) = statement.split_at(start.unwrap_or(statement.len()));
        paths_in(own, &[], &mut names.used);
        paths_in(passed_on, &[], &mut names.passed_on);
    }
    names
}

struct Crate(BTreeMap<Module, Names>);

impl Crate {
    fn read(folder: &Path, module: &[String], files: &mut BTreeMap<Module, Names>) {
        for path in folder.read_dir().unwrap().map(|entry| entry.unwrap().path()) {
            let name = path.file_stem().unwrap().to_str().unwrap();
            let own = if ["lib", "main", "mod"].contains(&name) {
                module.to_vec()
            } else {
                [module, &[name.into()]].concat()
            };
            if path.is_dir() {
                Self::read(&path, &own, files);
            } else if name != "tests" {
                files.insert(own, names_in(&std::fs::read_to_string(&path).unwrap()));
            }
        }
    }

    /// The file that defines what a path names, if it is in this crate.
    fn resolve(&self, from: &[String], path: &[String]) -> Option<Module> {
        let mut at = from.to_vec();
        for (place, name) in path.iter().enumerate() {
            match name.as_str() {
                "crate" => at.clear(),
                "super" => _ = at.pop(),
                "self" => {}
                _ if self.0.contains_key(&[&at[..], std::slice::from_ref(name)].concat()) => at.push(name.clone()),
                _ if place == 0 => return None,
                _ => {
                    let passed_on = self.0[&at].passed_on.iter().find(|path| path.last() == Some(name));
                    return passed_on.and_then(|path| self.resolve(&at, path)).or(Some(at));
                }
            }
        }
        Some(at)
    }

    fn uses(&self) -> BTreeSet<(Module, Module)> {
        let of_file = |(from, names): (&Module, &Names)| -> Vec<_> {
            // An exported macro is at the crate's root, wherever it is written.
            let paths = names.used.iter().filter(|path| path.last().is_none_or(|name| name != "named_enum"));
            paths
                .filter_map(|path| self.resolve(from, path))
                .filter(|to| to != from)
                .map(|to| (from.clone(), to))
                .collect()
        };
        self.0.iter().flat_map(of_file).collect()
    }

    fn faults(&self, rooms: &[&str]) -> Vec<String> {
        let level = |module: &Module| match module.first() {
            None => Some(rooms.len()),
            Some(room) => rooms.iter().position(|row| row.split(' ').any(|name| name == room)),
        };
        let uses = self.uses();
        let homeless =
            self.0.keys().filter(|module| level(module).is_none()).map(|module| format!("{module:?} is in no room"));
        let backwards =
            uses.iter().filter(|(from, to)| level(from) < level(to)).map(|(from, to)| format!("{from:?} uses {to:?}"));
        let files = uses.iter().map(|(from, to)| (&from[..], &to[..]));
        let of_rooms = uses.iter().filter_map(|(from, to)| Some((from.get(..1)?, to.get(..1)?)));
        let rings = [DiGraphMap::<_, ()>::from_edges(files), DiGraphMap::from_edges(of_rooms)]
            .into_iter()
            .flat_map(|graph| tarjan_scc(&graph));
        homeless
            .chain(backwards)
            .chain(rings.filter(|ring| ring.len() > 1).map(|ring| format!("a ring of {ring:?}")))
            .collect()
    }
}

#[test]
fn rooms_keep_their_direction_and_no_files_form_a_ring() {
    let mut faults = Vec::new();
    for (folder, rooms) in CRATES {
        let mut files = BTreeMap::new();
        Crate::read(Path::new(folder), &[], &mut files);
        faults.extend(Crate(files).faults(rooms).into_iter().map(|fault| format!("{folder}: {fault}")));
    }
    assert!(faults.is_empty(), "{faults:#?}");
}

fn manifest_of(folder: &str) -> String {
    std::fs::read_to_string(Path::new(folder).join("Cargo.toml")).unwrap()
}

#[test]
fn crates_keep_their_direction_and_the_lab_has_no_browser() {
    for (folder, allowed) in DEPENDENCIES {
        let manifest = manifest_of(folder);
        let section = manifest.split("\n[dependencies]\n").nth(1).unwrap().split("\n[").next().unwrap();
        let names: Vec<_> = section.lines().filter_map(|line| line.split([' ', '.']).next()).collect();
        assert_eq!(
            names.iter().copied().filter(|name| name.starts_with("stridelab")).collect::<Vec<_>>(),
            allowed,
            "{folder}"
        );
        let has_browser = names.iter().any(|name| ["leptos", "web-sys", "js-sys", "wasm-bindgen"].contains(name));
        assert_eq!(has_browser, ![".", "web/lab"].contains(&folder), "{folder}");
    }
}

fn has_unit_tests(path: &Path) -> bool {
    if path.is_dir() {
        return path.read_dir().unwrap().any(|entry| has_unit_tests(&entry.unwrap().path()));
    }
    std::fs::read_to_string(path).unwrap().contains("#[test]")
}

#[test]
fn a_crate_has_unit_tests_only_if_cargo_runs_them() {
    for (folder, _) in DEPENDENCIES {
        let manifest = manifest_of(folder);
        let has_harness = !manifest.contains("\ntest = false\n");
        assert_eq!(has_unit_tests(&Path::new(folder).join("src")), has_harness, "{folder}");
    }
}

#[test]
fn the_check_sees_through_braces_macros_and_re_exports() {
    let files = [
        ("", "mod high; mod low;"),
        ("high", "mod a; mod b; pub use a::A; pub use b::B;"),
        ("high/a", "use super::{B, b}; pub struct A;"),
        ("high/b", "pub struct B; fn f() { m!(crate::high::A); }"),
        ("low", "use crate::{high::{B}};"),
    ];
    let files = files.map(|(path, source)| (path.split_terminator('/').map(String::from).collect(), names_in(source)));
    let faults = Crate(files.into()).faults(&["low", "high"]);
    assert!(
        faults.len() == 2 && faults[0] == r#"["low"] uses ["high", "b"]"# && faults[1].starts_with("a ring"),
        "{faults:?}"
    );
}
