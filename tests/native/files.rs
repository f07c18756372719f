//! `.npy`, `.npz` and `.safetensors` files.

use std::io::{Cursor, Read, Seek, SeekFrom, Write};

use proptest::prelude::*;
use stridelab::{ArrayFile, Backend, DType, Entry, Error, ErrorCode, Op, Reduction, Storage};
use stridelab_lab::export::npy_header;
use zip::write::{SimpleFileOptions, ZipWriter};

use crate::cases::{list, rows};
use crate::generate::{mangled, seeded};

const FILES: &str = include_str!("../cases/files.jsonl");

fn sample(name: &str) -> Vec<u8> {
    std::fs::read(format!("tests/cases/files/{name}")).unwrap()
}

fn load_all(bytes: Vec<u8>) -> Result<Vec<(Entry, Storage)>, Error> {
    let mut file = ArrayFile::open(Cursor::new(bytes))?;
    file.entries().to_vec().into_iter().map(|entry| file.load(&entry).map(|storage| (entry, storage))).collect()
}

#[test]
fn recorded_files_give_their_arrays() {
    for row in rows(FILES) {
        let loaded = load_all(sample(row["file"].as_str().unwrap()));
        assert_eq!(loaded.as_ref().ok().map(Vec::len), row["arrays"].as_array().map(Vec::len), "{row}: {loaded:?}");
        for (entry, storage) in loaded.iter().flatten() {
            let expected =
                row["arrays"].as_array().unwrap().iter().find(|array| array["name"] == entry.name()).unwrap();
            assert_eq!(expected["dtype"], storage.dtype().name());
            assert_eq!(list(&expected["shape"], |size| size.as_u64()).unwrap(), entry.view().shape());
            for op in [Op::Sum, Op::ArgMax] {
                let result = Reduction::new(op, entry.view().clone()).run(storage, Backend::Simd).unwrap();
                assert_eq!(
                    result.values.numbers().next().map(|value| value.to_f64()),
                    expected[op.name()].as_f64(),
                    "{op} of {row}"
                );
            }
        }
    }
}

fn zipped(members: &[(&str, &[u8])]) -> Vec<u8> {
    let mut zip = ZipWriter::new(Cursor::new(Vec::new()));
    for (name, bytes) in members {
        zip.start_file(*name, SimpleFileOptions::default()).unwrap();
        zip.write_all(bytes).unwrap();
    }
    zip.finish().unwrap().into_inner()
}

fn safetensors(header: &str, data: &[u8]) -> Vec<u8> {
    [&(header.len() as u64).to_le_bytes(), header.as_bytes(), data].concat()
}

#[test]
fn an_unsupported_entry_is_marked_and_blocks_no_other() {
    let npz =
        zipped(&[("bad.npy", &sample("complex.npy")), ("good.npy", &sample("u8.npy")), ("notes.txt", b"hello there")]);
    let header = r#"{"bad":{"dtype":"F8_E4M3","shape":[2],"data_offsets":[0,2]},"good":{"dtype":"U8","shape":[4],"data_offsets":[2,6]}}"#;
    for bytes in [npz, safetensors(header, &[0; 6])] {
        let mut file = ArrayFile::open(Cursor::new(bytes)).unwrap();
        let entries = file.entries().to_vec();
        assert_eq!(entries[0].dtype().unwrap_err().code(), ErrorCode::Unsupported);
        assert_eq!(file.load(&entries[0]).unwrap_err().code(), ErrorCode::Unsupported);
        assert_eq!(file.load(&entries[1]).unwrap().length(), 4);
    }
}

/// A file of `length` bytes that starts with `head`, goes on with sevens, and counts what is read.
struct Vast<'a> {
    head: Vec<u8>,
    length: u64,
    at: u64,
    read: &'a mut usize,
}

impl Read for Vast<'_> {
    fn read(&mut self, bytes: &mut [u8]) -> std::io::Result<usize> {
        (self.at..).zip(bytes.iter_mut()).for_each(|(at, byte)| *byte = *self.head.get(at as usize).unwrap_or(&7));
        self.at += bytes.len() as u64;
        *self.read += bytes.len();
        Ok(bytes.len())
    }
}

impl Seek for Vast<'_> {
    fn seek(&mut self, to: SeekFrom) -> std::io::Result<u64> {
        self.at = if let SeekFrom::Start(at) = to { at } else { self.length };
        Ok(self.at)
    }
}

#[test]
fn only_the_chosen_tensor_of_a_vast_file_is_read() {
    let header = r#"{"big":{"dtype":"U8","shape":[6000000000],"data_offsets":[0,6000000000]},
        "small":{"dtype":"U8","shape":[3],"data_offsets":[6000000000,6000000003]}}"#;
    let (head, mut read) = (safetensors(header, &[]), 0);
    let mut file =
        ArrayFile::open(Vast { length: head.len() as u64 + 6_000_000_003, head, at: 0, read: &mut read }).unwrap();
    let entries = file.entries().to_vec();
    assert_eq!(entries[0].dtype(), Ok(DType::U8));
    assert_eq!(file.load(&entries[1]).unwrap().bytes(), [7; 3]);
    assert!(read < 1000);
}

/// Overwrites the unpacked size of the only member, in both of its headers.
fn claiming(mut zip: Vec<u8>, size: u32) -> Vec<u8> {
    let central = zip.windows(4).rposition(|mark| mark == b"PK\x01\x02").unwrap();
    [22, central + 24].into_iter().for_each(|at| zip[at..at + 4].copy_from_slice(&size.to_le_bytes()));
    zip
}

/// One element of eight zero bytes or fewer.
fn described(descr: &str) -> Vec<u8> {
    let header = format!("{{'descr': '{descr}', 'fortran_order': False, 'shape': ()}}");
    [b"\x93NUMPY\x01\x00", &(header.len() as u16).to_le_bytes()[..], header.as_bytes(), &[0; 8]].concat()
}

#[test]
fn a_type_is_read_as_numpy_reads_it() {
    let names = ["|V2", "bfloat16", "uint8", "int64", "<i8", "float", "<f", "bool"];
    let dtypes = names.map(|name| load_all(described(name)).unwrap()[0].1.dtype().name());
    assert_eq!(dtypes, ["bf16", "bf16", "u8", "i64", "i64", "f64", "f32", "bool"]);
}

#[test]
fn a_refusal_names_its_cause() {
    let header = |count: u64| npy_header(&[count], DType::U8).unwrap();
    let noise: Vec<u8> =
        (0..2_000_000u64).map(|at| (at.wrapping_mul(at).wrapping_mul(0x9e37_79b9_7f4a_7c15) >> 56) as u8).collect();
    let mut flipped = sample("stored.npz");
    let last_of_first_array = flipped.windows(4).skip(1).position(|mark| mark == b"PK\x03\x04").unwrap();
    flipped[last_of_first_array] ^= 1;
    let nested = format!("{{'descr': {}", "[".repeat(60_000));
    for (bytes, part) in [
        (sample("object.npy"), "pickle"),
        (b"\x80\x04\x95\x10\0\0\0\0\0\0\0".to_vec(), "pickle"),
        (zipped(&[("model/data.pkl", b"\x80\x02")]), "pickle"),
        (sample("truncated.npy"), "cut short"),
        (sample("compressed.npz")[..400].to_vec(), "cut short or damaged"),
        (flipped, "cannot be read"),
        (claiming(zipped(&[("a.npy", &header(1 << 29))]), 1 << 30), "packed bytes cannot hold"),
        (claiming(zipped(&[("a.npy", &[header(3 << 29), noise].concat())]), 7 << 28), "cut short"),
        ([b"\x93NUMPY\x01\x00", &(nested.len() as u16).to_le_bytes()[..], nested.as_bytes()].concat(), "32 levels"),
        (safetensors(&format!("{{\"a\":{}", "[".repeat(100_000)), &[]), "recursion limit"),
        (
            safetensors(r#"{"a":{"dtype":"F32","shape":[9],"data_offsets":[0,4]}}"#, &[0; 4]),
            "takes 36 bytes, but its data_offsets span 4",
        ),
        (b"version https://git-lfs.github.com/spec/v1\noid sha256:4d7a\nsize 12345\n".to_vec(), "Git LFS pointer"),
        (b"\n<!DOCTYPE html><html>".to_vec(), "web page"),
        (safetensors(r#"{"a":{"dtype":"F8_E4M3","shape":[1],"data_offsets":[0,1]}}"#, &[0]), "8-bit floats (FP8)"),
        (described("<V1"), "8-bit floats (FP8)"),
        (described("int"), "not supported"),
        (b"shape,3,4\n1,2,3".to_vec(), "does not start as"),
    ] {
        let message = load_all(bytes).unwrap_err().to_string();
        assert!(message.contains(part), "{part}: {message}");
    }
}

proptest! {
    #![proptest_config(seeded(5000))]

    #[test]
    fn a_damaged_file_is_refused_or_whole(bytes in mangled(rows(FILES).map(|row| sample(row["file"].as_str().unwrap())).collect())) {
        for (entry, storage) in load_all(bytes).iter().flatten() {
            prop_assert_eq!(entry.view().buffer_length(), storage.length());
        }
    }
}
