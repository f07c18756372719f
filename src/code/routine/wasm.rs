//! A routine as one WebAssembly function, with a local for each register.

use wasm_encoder::{
    BlockType, CodeSection, EntityType, ExportKind, ExportSection, Function, FunctionSection, ImportSection,
    InstructionSink, MemArg, MemArgTarget, MemorySection, MemoryType, Module, TypeSection, ValType,
};

use super::form::{Instruction, Operator, Routine, Wire};
use crate::ops::DType;

/// What WebAssembly has no instruction for. Each is `Operator::on_floats`.
pub const IMPORTS: [(&str, Operator); 3] =
    [("floorDivide", Operator::FloorDivide), ("modulo", Operator::Modulo), ("power", Operator::Power)];

pub struct Layout {
    /// Where each memory starts.
    pub starts: Vec<u64>,
    pub bytes: u64,
}

/// `run` gives 0 at its end, one more than a fault's number, or minus the line of a loop that used up the `turns`.
pub fn module(routine: &Routine, layout: &Layout, turns: u64) -> Vec<u8> {
    let (mut types, mut imports, mut functions) = (TypeSection::new(), ImportSection::new(), FunctionSection::new());
    types.ty().function([ValType::F64; 2], [ValType::F64]);
    types.ty().function([], [ValType::I32]);
    for (name, _) in IMPORTS {
        imports.import("env", name, EntityType::Function(0));
    }
    functions.function(1);
    let (mut memories, mut exports, mut code) = (MemorySection::new(), ExportSection::new(), CodeSection::new());
    let minimum = layout.bytes.div_ceil(1 << 16);
    memories.memory(MemoryType { minimum, maximum: None, memory64: false, shared: false, page_size_log2: None });
    exports.export("memory", ExportKind::Memory, 0).export("run", ExportKind::Func, IMPORTS.len() as u32);
    let locals = routine.registers.iter().map(|register| match register.dtype {
        DType::I64 => ValType::I64,
        DType::F32 => ValType::F32,
        _ => ValType::F64,
    });
    // The last local counts the turns that are left.
    let mut function = Function::new_with_locals_types(locals.chain([ValType::I64]));
    Emitter { routine, layout, code: function.instructions(), labels: Vec::new() }.function(turns);
    code.function(&function);
    let mut module = Module::new();
    module.section(&types).section(&imports).section(&functions).section(&memories).section(&exports).section(&code);
    module.finish()
}

struct Emitter<'a> {
    routine: &'a Routine,
    layout: &'a Layout,
    code: InstructionSink<'a>,
    /// That of each open block, if it has one.
    labels: Vec<Option<usize>>,
}

fn at(offset: u64) -> MemArg {
    MemArg { offset, align: 0, target: MemArgTarget::Memory(0), ordering: None }
}

impl<'a> Emitter<'a> {
    fn function(&mut self, turns: u64) {
        let routine = self.routine;
        for wire in routine.variables.iter().flat_map(|variable| [variable.value, variable.is_set]) {
            self.initial(wire).local_set(wire as u32);
        }
        self.code.i64_const(turns as i64).local_set(routine.registers.len() as u32);
        self.block(&routine.body);
        routine
            .variables
            .iter()
            .flat_map(|variable| [variable.value, variable.is_set])
            .for_each(|wire| self.leave_behind(wire));
        self.code.i32_const(0).end();
    }

    fn dtype(&self, wire: Wire) -> DType {
        self.routine.registers[wire].dtype
    }

    fn initial(&mut self, wire: Wire) -> &mut InstructionSink<'a> {
        let value = self.routine.registers[wire].initial;
        match self.dtype(wire) {
            DType::I64 => self.code.i64_const(value.to_i64()),
            DType::F32 => self.code.f32_const((value.to_f64() as f32).into()),
            _ => self.code.f64_const(value.to_f64().into()),
        }
    }

    fn get(&mut self, wire: Wire) -> &mut InstructionSink<'a> {
        if self.routine.registers[wire].is_constant { self.initial(wire) } else { self.code.local_get(wire as u32) }
    }

    fn get_as(&mut self, wire: Wire, dtype: DType) -> &mut InstructionSink<'a> {
        let (own, code) = (self.dtype(wire), self.get(wire));
        match (own, dtype) {
            (DType::I64, DType::F32) => code.f32_convert_i64_s(),
            (DType::I64, DType::F64) => code.f64_convert_i64_s(),
            (DType::F32, DType::I64) => code.i64_trunc_sat_f32_s(),
            (DType::F32, DType::F64) => code.f64_promote_f32(),
            (DType::F64, DType::I64) => code.i64_trunc_sat_f64_s(),
            (DType::F64, DType::F32) => code.f32_demote_f64(),
            _ => code,
        }
    }

    /// Puts a register where the host can read it.
    fn leave_behind(&mut self, wire: Wire) {
        self.code.i32_const(8 * wire as i32);
        match self.dtype(wire) {
            DType::I64 => self.get(wire).i64_store(at(0)),
            _ => self.get_as(wire, DType::F64).f64_store(at(0)),
        };
    }

    /// Takes the condition from the stack.
    fn fail_if(&mut self, fault: usize) {
        self.code.if_(BlockType::Empty);
        self.routine.faults[fault].values.iter().for_each(|&wire| self.leave_behind(wire));
        self.code.i32_const(fault as i32 + 1).return_().end();
    }

    fn block(&mut self, body: &[Instruction]) {
        body.iter().for_each(|instruction| self.instruction(instruction));
    }

    fn instruction(&mut self, instruction: &Instruction) {
        match *instruction {
            Instruction::Move { to, from } => _ = self.get_as(from, self.dtype(to)).local_set(to as u32),
            Instruction::Apply { operator, to, operands } => self.apply(operator, to, operands),
            Instruction::Checked { operator, to, operands, fault } => {
                self.apply(operator, to, operands);
                self.overflowed(operator, to, operands, fault);
            }
            Instruction::Select { to, test, choices: [a, b] } => {
                self.get(b);
                self.get(a);
                self.get(test).i64_eqz().select().local_set(to as u32);
            }
            Instruction::Index { to, index, size, fault } => {
                // Taken as unsigned, a negative index is too large, so the usual case costs one comparison.
                self.get(index).local_tee(to as u32).i64_const(size as i64).i64_ge_u().if_(BlockType::Empty);
                self.get(index).i64_const(size as i64).i64_add().local_tee(to as u32).i64_const(size as i64).i64_ge_u();
                self.fail_if(fault);
                self.code.end();
            }
            Instruction::Load { to, site } => self.load(site, to),
            Instruction::Store { site, from } => self.store(site, from),
            Instruction::Fail { when, fault } => {
                self.get(when).i64_const(0).i64_ne();
                self.fail_if(fault);
            }
            Instruction::Leave { when, label } => {
                let depth = self
                    .labels
                    .iter()
                    .rev()
                    .position(|&own| own == Some(label))
                    .expect("a label is left only from inside");
                self.get(when).i64_const(0).i64_ne().br_if(depth as u32);
            }
            Instruction::Block { label, ref body } => self.labelled(label, |emitter| emitter.block(body)),
            Instruction::Repeat { label, line, may_be_endless, ref body } => {
                self.labelled(label, |emitter| emitter.repeat(body, may_be_endless.then_some(line)));
            }
        }
    }

    fn labelled(&mut self, label: usize, inside: impl FnOnce(&mut Self)) {
        self.code.block(BlockType::Empty);
        self.labels.push(Some(label));
        inside(self);
        self.labels.pop();
        self.code.end();
    }

    fn repeat(&mut self, body: &[Instruction], endless_line: Option<usize>) {
        self.code.loop_(BlockType::Empty);
        self.labels.push(None);
        if let Some(line) = endless_line {
            let turns = self.routine.registers.len() as u32;
            self.code.local_get(turns).i64_const(1).i64_sub().local_tee(turns).i64_eqz();
            self.code.if_(BlockType::Empty).i32_const(-(line as i32)).return_().end();
        }
        self.block(body);
        self.labels.pop();
        self.code.br(0).end();
    }

    fn apply(&mut self, operator: Operator, to: Wire, [a, b]: [Wire; 2]) {
        self.get(a);
        let (dtype, code) = (self.dtype(a), self.get(b));
        match (operator, dtype) {
            (Operator::Add, DType::I64) => code.i64_add(),
            (Operator::Add, DType::F32) => code.f32_add(),
            (Operator::Add, _) => code.f64_add(),
            (Operator::Subtract, DType::I64) => code.i64_sub(),
            (Operator::Subtract, DType::F32) => code.f32_sub(),
            (Operator::Subtract, _) => code.f64_sub(),
            (Operator::Multiply, DType::I64) => code.i64_mul(),
            (Operator::Multiply, DType::F32) => code.f32_mul(),
            (Operator::Multiply, _) => code.f64_mul(),
            (Operator::Divide, DType::I64) => code.i64_div_s(),
            (Operator::Divide, DType::F32) => code.f32_div(),
            (Operator::Divide, _) => code.f64_div(),
            (Operator::Remainder, _) => code.i64_rem_s(),
            (Operator::Less, DType::I64) => code.i64_lt_s(),
            (Operator::Less, DType::F32) => code.f32_lt(),
            (Operator::Less, _) => code.f64_lt(),
            (Operator::AtMost, DType::I64) => code.i64_le_s(),
            (Operator::AtMost, DType::F32) => code.f32_le(),
            (Operator::AtMost, _) => code.f64_le(),
            (Operator::Equal, DType::I64) => code.i64_eq(),
            (Operator::Equal, DType::F32) => code.f32_eq(),
            (Operator::Equal, _) => code.f64_eq(),
            (Operator::Unequal, DType::I64) => code.i64_ne(),
            (Operator::Unequal, DType::F32) => code.f32_ne(),
            (Operator::Unequal, _) => code.f64_ne(),
            (Operator::FloorDivide, _) => code.call(0),
            (Operator::Modulo, _) => code.call(1),
            (Operator::Power, _) => code.call(2),
        };
        if operator.compares() {
            code.i64_extend_i32_u();
        }
        code.local_set(to as u32);
    }

    fn overflowed(&mut self, operator: Operator, result: Wire, [a, b]: [Wire; 2], fault: usize) {
        if operator != Operator::Multiply {
            // The result's sign differs from the first operand's, though the second could not have turned it.
            self.get(a);
            self.get(result).i64_xor();
            self.get(b);
            self.get(if operator == Operator::Add { result } else { a }).i64_xor().i64_and().i64_const(0).i64_lt_s();
            return self.fail_if(fault);
        }
        // Factors of 32 bits cannot overflow. Of any others, the product is divided again.
        self.get(a).i64_const(1 << 31).i64_add();
        self.get(b).i64_const(1 << 31).i64_add().i64_or().i64_const(1 << 32).i64_ge_u();
        self.get(a).i64_const(0).i64_ne().i32_and().if_(BlockType::Empty);
        self.get(a).i64_const(-1).i64_eq();
        self.get(b).i64_const(i64::MIN).i64_eq().i32_and();
        self.fail_if(fault);
        self.get(result);
        self.get(a).i64_div_s();
        self.get(b).i64_ne();
        self.fail_if(fault);
        self.code.end();
    }

    /// Puts the element's place in its memory on the stack, and gives its type and where that memory starts.
    fn address(&mut self, site: usize) -> (DType, MemArg) {
        let site = &self.routine.sites[site];
        let dtype = self.routine.memories[site.memory].dtype;
        self.get(site.offset).i32_wrap_i64().i32_const(dtype.size().ilog2() as i32).i32_shl();
        (dtype, at(self.layout.starts[site.memory]))
    }

    fn load(&mut self, site: usize, to: Wire) {
        let ((dtype, start), code) = (self.address(site), &mut self.code);
        match dtype {
            DType::F32 => code.f32_load(start),
            DType::F64 => code.f64_load(start),
            DType::I8 => code.i64_load8_s(start),
            DType::U8 | DType::Bool => code.i64_load8_u(start),
            DType::I16 => code.i64_load16_s(start),
            DType::U16 => code.i64_load16_u(start),
            DType::I32 => code.i64_load32_s(start),
            DType::U32 => code.i64_load32_u(start),
            _ => code.i64_load(start),
        };
        code.local_set(to as u32);
    }

    fn store(&mut self, site: usize, from: Wire) {
        let ((dtype, start), code) = (self.address(site), self.get(from));
        match (dtype, dtype.size()) {
            (DType::F32, _) => code.f32_store(start),
            (DType::F64, _) => code.f64_store(start),
            (_, 1) => code.i64_store8(start),
            (_, 2) => code.i64_store16(start),
            (_, 4) => code.i64_store32(start),
            _ => code.i64_store(start),
        };
    }
}
