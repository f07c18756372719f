//! Statements, and the passes that settle each variable's type.

use std::collections::{BTreeMap, BTreeSet};

use super::builder::{Builder, Kind, Term};
use super::names::{Lowered, Names};
use crate::code::evaluator::Evaluator;
use crate::code::library::Library;
use crate::code::program::Program;
use crate::code::routine::{FaultKind, Instruction, Memory, Operator, Wire};
use crate::code::scope::Scope;
use crate::code::stop::{Reading, Stop};
use crate::code::syntax::{Atom, Block, Clause, Node, Parsed, Trailer};
use crate::error::ErrorCode;
use crate::ops::{DType, Number};

/// A pass widens the types of what is assigned from variables that the pass before it widened.
const MOST_PASSES: usize = 8;
/// Browsers allow a function 50,000 locals.
const MOST_REGISTERS: usize = 40_000;
const LONGEST_MADE_LIST: usize = 64;

pub fn lower<'a>(code: &'a str, blocks: &[Block<'a>], program: &mut Program, scope: &Scope) -> Reading<Lowered> {
    let (mut assigned, mut widest) = (BTreeSet::new(), BTreeMap::new());
    assigned_in(blocks, &mut assigned);
    for _ in 0..MOST_PASSES {
        let mut build = Builder::default();
        build.routine.line = blocks[0].line;
        build.routine.memories.push(Memory {
            buffer: None,
            dtype: DType::I64,
            length: 0,
            is_read: false,
            is_written: false,
        });
        let (evaluator, assigned, (certain, kinds, origins)) =
            (Evaluator { program, scope }, assigned.clone(), Default::default());
        let names = Names { code, build, evaluator, assigned, certain, widest, kinds, origins, is_random: false };
        let mut lowerer =
            Lowerer { names, loops: Vec::new(), views: Vec::new(), viewing: BTreeSet::new(), updated: BTreeSet::new() };
        lowerer.body(blocks)?;
        lowerer.check_views()?;
        let Names { build: Builder { routine, .. }, widest: wider, kinds, origins, is_random, .. } = lowerer.names;
        if routine
            .variables
            .iter()
            .zip(&kinds)
            .all(|(it, kind)| wider.get(it.name.as_str()).is_none_or(|widest| widest == kind))
        {
            return Ok(Lowered { routine, kinds, origins, is_random });
        }
        widest = wider;
    }
    Err(Stop::skip("the types of the loop's variables do not settle; give each a float to start with, such as 0.0"))
}

fn assigned_in<'a>(blocks: &[Block<'a>], names: &mut BTreeSet<&'a str>) {
    for block in blocks {
        let targets = match &block.clause {
            Clause::Simple(Parsed::Assignment(targets, _)) => targets.as_slice(),
            Clause::Simple(Parsed::Update(target, ..)) => std::slice::from_ref(target),
            _ => &[],
        };
        names.extend(
            targets
                .iter()
                .flat_map(|target| parts(target).unwrap_or(std::slice::from_ref(target)))
                .filter_map(Node::name),
        );
        names.extend(if let Clause::For(counter, _) = block.clause { Some(counter) } else { None });
        assigned_in(&block.body, names);
    }
}

fn parts<'n, 'a>(node: &'n Node<'a>) -> Option<&'n [Node<'a>]> {
    if let Some(Atom::Tuple(parts) | Atom::List(parts)) = node.literal() { Some(parts) } else { None }
}

fn call<'n, 'a>(node: &'n Node<'a>, name: &str) -> Option<&'n [Node<'a>]> {
    match (&node.atom, node.trailers.as_slice()) {
        (Atom::Name(own), [(Trailer::Call(given), _)]) if *own == name => Some(given),
        _ => None,
    }
}

struct Lowerer<'a> {
    names: Names<'a>,
    /// The labels that `break` and `continue` leave, for each loop in hand.
    loops: Vec<[usize; 2]>,
    /// The sites whose elements of a tensor are kept as they are, and so are views.
    views: Vec<usize>,
    /// The names that hold such a view, and those that are changed in place.
    viewing: BTreeSet<&'a str>,
    updated: BTreeSet<&'a str>,
}

impl<'a> Lowerer<'a> {
    fn build(&mut self) -> &mut Builder {
        &mut self.names.build
    }

    fn body(&mut self, mut blocks: &[Block<'a>]) -> Reading<()> {
        while let Some(block) = blocks.first() {
            let is_branch = |later: &&Block<'_>| matches!(later.clause, Clause::Elif(_) | Clause::Else);
            let count = 1 + if matches!(block.clause, Clause::If(_)) {
                blocks[1..].iter().take_while(is_branch).count()
            } else {
                0
            };
            (self.build().line, self.build().span) = (block.line, block.span.clone());
            self.statement(&blocks[..count])
                .map_err(|stop| Stop { line: stop.line.or(Some(block.line)), ..stop.at(&block.span) })?;
            if self.build().routine.registers.len() > MOST_REGISTERS {
                return Err(ErrorCode::TooLarge.because("the loop is too long to compile").into());
            }
            blocks = &blocks[count..];
        }
        Ok(())
    }

    /// What a body assigns is not certain after it, since it may not run.
    fn optional(&mut self, inside: impl FnOnce(&mut Self) -> Reading<()>) -> Reading<BTreeSet<&'a str>> {
        let before = self.names.certain.clone();
        inside(self).map(|()| std::mem::replace(&mut self.names.certain, before))
    }

    fn statement(&mut self, clauses: &[Block<'a>]) -> Reading<()> {
        let block = &clauses[0];
        match &block.clause {
            Clause::If(_) => self.branches(clauses)?,
            Clause::For(counter, range) => self.count(counter, range, block)?,
            Clause::While(test) => {
                let repeat = self.build().open();
                let test = self.names.term(test)?;
                self.build().leave_unless(test.wire, repeat.1);
                self.optional(|own| own.turn(repeat.1, block))?;
                self.build().close_repeat(repeat, block.line, true);
            }
            Clause::Break | Clause::Continue => {
                let labels = *self.loops.last().ok_or_else(|| Stop::skip("this needs a loop around it"))?;
                self.build().leave(labels[usize::from(matches!(block.clause, Clause::Continue))]);
            }
            Clause::Assert(test) => {
                let test = self.names.term(test)?;
                let fails = self.build().with(Operator::Equal, test.wire, 0);
                self.build().fail(fails, FaultKind::Assertion, Vec::new());
            }
            Clause::Pass => {}
            Clause::Elif(_) | Clause::Else => return Err(Stop::skip("this is read only after an if")),
            Clause::Simple(Parsed::Imports(_)) => return Err(Stop::skip("an import is not read in a loop")),
            Clause::Simple(Parsed::Update(target, symbol, node)) => self.update(target, symbol, node)?,
            Clause::Simple(Parsed::Assignment(targets, node)) => self.assignment(targets, node)?,
        }
        Ok(())
    }

    fn turn(&mut self, repeat: usize, block: &Block<'a>) -> Reading<()> {
        let turn = self.build().open();
        self.loops.push([repeat, turn.1]);
        self.body(&block.body)?;
        self.loops.pop();
        self.build().close_block(turn);
        Ok(())
    }

    fn branches(&mut self, clauses: &[Block<'a>]) -> Reading<()> {
        let (whole, mut in_all) = (self.build().open(), None::<BTreeSet<_>>);
        for block in clauses {
            (self.build().line, self.build().span) = (block.line, block.span.clone());
            let own = self.build().open();
            if let Clause::If(test) | Clause::Elif(test) = &block.clause {
                let test = self.names.term(test)?;
                self.build().leave_unless(test.wire, own.1);
            }
            let certain = self.optional(|own| own.body(&block.body))?;
            in_all = Some(in_all.map_or(certain.clone(), |earlier| &earlier & &certain));
            self.build().leave(whole.1);
            self.build().close_block(own);
        }
        self.build().close_block(whole);
        if matches!(clauses[clauses.len() - 1].clause, Clause::Else) {
            self.names.certain = in_all.unwrap_or_default();
        }
        Ok(())
    }

    /// The start, the stop and the step.
    fn range(&mut self, node: &Node<'a>) -> Reading<[Wire; 3]> {
        if let (Some([inner]), true) = (call(node, "reversed"), self.names.is_builtin("reversed")) {
            let [start, stop, step] = self.range(inner)?.map(|wire| Term { wire, kind: Kind::Int });
            // The last of n is start + (n − 1) × step, where n is the distance over the step, rounded up.
            let (build, zero) = (&mut self.names.build, Number::Int(0));
            let (distance, zero) = (build.operate("-", start, stop)?, build.constant(zero));
            let turns = build.operate("//", distance, step)?;
            let minus_count = build.extreme(false, turns, zero);
            let (back, end) = (build.operate("*", minus_count, step)?, build.operate("-", start, step)?);
            return Ok([build.operate("-", end, back)?.wire, end.wire, build.negate(step).wire]);
        }
        let given =
            call(node, "range").filter(|given| (1..=3).contains(&given.len()) && self.names.is_builtin("range"));
        let given =
            self.names
                .arguments(given.ok_or_else(|| {
                    Stop::skip("for is read only over range(…) or reversed(range(…))").at(&node.span)
                })?)?;
        if given.iter().any(|term| term.kind.dtype() != DType::I64) {
            return Err(Stop::skip("range needs integers, and this can be a float; // divides without a fraction")
                .at(&node.span));
        }
        let mut bounds = [0, 0, 1].map(|default| self.build().integer(default));
        for (bound, term) in bounds.iter_mut().skip(usize::from(given.len() == 1)).zip(&given) {
            *bound = self.build().copy(term.wire, DType::I64);
        }
        let stands_still = self.build().with(Operator::Equal, bounds[2], 0);
        self.build().fail(stands_still, FaultKind::StepOfZero, Vec::new());
        Ok(bounds)
    }

    fn count(&mut self, counter: &'a str, range: &Node<'a>, block: &Block<'a>) -> Reading<()> {
        let ([start, stop, step], build) = (self.range(range)?, &mut self.names.build);
        let (next, falls) = (build.fresh(DType::I64), build.with(Operator::Less, step, 0));
        build.emit(Instruction::Move { to: next, from: start });
        let repeat = build.open();
        let (low, high) = (build.select(falls, [next, stop]), build.select(falls, [stop, next]));
        let when = build.apply(Operator::AtMost, low, high);
        build.emit(Instruction::Leave { when, label: repeat.1 });
        self.optional(|own| {
            own.names.assign(counter, Term { wire: next, kind: Kind::Int });
            let build = own.build();
            // A step of one cannot pass the stop, so it cannot overflow.
            let is_one = build.known(step).is_some_and(|step| step.to_i64().unsigned_abs() == 1);
            let from =
                if is_one { build.apply(Operator::Add, next, step) } else { build.checked(Operator::Add, next, step) };
            build.emit(Instruction::Move { to: next, from });
            own.turn(repeat.1, block)
        })?;
        self.build().close_repeat(repeat, block.line, false);
        Ok(())
    }

    fn update(&mut self, target: &Node<'a>, symbol: &str, node: &Node<'a>) -> Reading<()> {
        let Some(name) = target.name() else {
            let element = self.names.place(target, &target.trailers, true)?;
            let (old, change) = (self.names.load(element.clone())?, self.names.term(node)?);
            let new = self.build().operate(symbol, old, change)?;
            return self.names.store(element, new);
        };
        let (old, change) = (self.names.read(name)?, self.names.term(node)?);
        let new = self.build().operate(symbol, old, change)?;
        self.names.assign(name, new);
        self.updated.insert(name);
        Ok(())
    }

    /// A value that is kept for later, and not stored at once.
    fn kept(&mut self, node: &Node<'a>) -> Reading<Term> {
        let term = self.names.term(node)?;
        if matches!(
            (term.kind, node.trailers.last()),
            (Kind::Element(_, Library::PyTorch), Some((Trailer::Index(_), _)))
        ) {
            self.views.push(self.names.build.routine.sites.len() - 1);
        }
        Ok(Term { wire: self.build().copy(term.wire, term.kind.dtype()), ..term })
    }

    fn check_views(&self) -> Reading<()> {
        let routine = &self.names.build.routine;
        match self
            .views
            .iter()
            .map(|&site| &routine.sites[site])
            .find(|site| routine.memories[site.memory].is_written || !self.viewing.is_disjoint(&self.updated))
        {
            Some(site) => {
                let reason =
                    "in PyTorch an element is a view, which changes as the loop writes; take its number with .item()";
                Err(Stop { line: Some(site.line), ..Stop::skip(reason) })
            }
            None => Ok(()),
        }
    }

    /// Those of a tuple, a list, a repeated list or `divmod`.
    fn several(&mut self, node: &Node<'a>) -> Reading<Option<Vec<Term>>> {
        if let (Some(given @ [_, _]), true) = (call(node, "divmod"), self.names.is_builtin("divmod")) {
            let terms = self.names.arguments(given)?;
            return ["//", "%"]
                .into_iter()
                .map(|symbol| self.build().operate(symbol, terms[0], terms[1]))
                .collect::<Reading<_>>()
                .map(Some);
        }
        if let Some(Atom::Operation(list, rest)) = node.literal()
            && let (Some(_), [("*", times)]) = (parts(list), rest.as_slice())
        {
            let (items, times) = (self.several(list)?.unwrap_or_default(), self.names.term(times)?);
            let times = self.build().known(times.wire).and_then(|times| usize::try_from(times.to_i64()).ok());
            let times = times.filter(|times| times.saturating_mul(items.len()) <= LONGEST_MADE_LIST);
            return Ok(Some(items.repeat(
                times.ok_or_else(|| Stop::skip("a list that a loop makes needs a fixed length, of up to 64"))?,
            )));
        }
        parts(node).map(|parts| parts.iter().map(|part| self.kept(part)).collect()).transpose()
    }

    fn assignment(&mut self, targets: &[Node<'a>], node: &Node<'a>) -> Reading<()> {
        if let (Some(given), []) = (call(node, "print"), targets) {
            let mut numbers = given.iter().filter(|it| it.keyword.is_none() && !matches!(it.atom, Atom::Text(_)));
            return numbers.try_for_each(|it| self.names.term(it).map(drop));
        }
        let Some(terms) = self.several(node)? else {
            let is_stored = targets.len() <= 1 && targets.iter().all(|only| only.name().is_none());
            let (views, term) = (self.views.len(), if is_stored { self.names.term(node)? } else { self.kept(node)? });
            self.viewing.extend(targets.iter().filter_map(Node::name).filter(|_| self.views.len() > views));
            return targets.iter().try_for_each(|target| self.put(target, term));
        };
        match (targets, targets.first().and_then(parts)) {
            ([_], Some(names)) if names.len() == terms.len() => {
                names.iter().zip(terms).try_for_each(|(target, term)| self.put(target, term))
            }
            ([only], _) if let Some(name) = only.name() => self.names.make_list(name, &terms),
            _ => Err(Stop::skip(format!("these {} values do not fit what they are assigned to", terms.len()))),
        }
    }

    fn put(&mut self, target: &Node<'a>, term: Term) -> Reading<()> {
        match target.name() {
            Some(name) if self.names.own_list(name).is_none() => self.names.assign(name, term),
            _ => {
                let outer = std::mem::replace(&mut self.build().span, target.span.clone());
                let element = self.names.place(target, &target.trailers, true).map_err(|stop| stop.at(&target.span))?;
                self.names.store(element, term)?;
                self.build().span = outer;
            }
        }
        Ok(())
    }
}
