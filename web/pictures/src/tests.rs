//! `tests/cases/pictures/make.py` wrote each sample, and beside it what Pillow reads from it.

use std::path::PathBuf;

use super::decode;

fn samples() -> Vec<PathBuf> {
    let folder = "../../tests/cases/pictures";
    let files = std::fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path());
    files.filter(|file| !["npy", "py"].contains(&file.extension().unwrap().to_str().unwrap())).collect()
}

#[test]
fn every_sample_gives_the_numbers_that_pillow_gives() {
    assert!(samples().len() >= 18);
    for file in samples() {
        let picture = decode(&std::fs::read(&file).unwrap()).unwrap();
        let expected = std::fs::read(file.with_extension("npy")).unwrap();
        let (header, bytes) = expected.split_at(128);
        let channels = if picture.channels == 1 { String::new() } else { format!(", {}", picture.channels) };
        let code = [("u8", "|u1"), ("u16", "<u2"), ("bool", "|b1")].iter().find(|it| it.0 == picture.dtype).unwrap().1;
        let header = String::from_utf8_lossy(header);
        assert!(header.contains(&format!("({}, {}{channels})", picture.height, picture.width)), "{file:?}: {header}");
        assert!(header.contains(code), "{file:?}: {header}");
        assert_eq!(picture.bytes, bytes, "{file:?}");
    }
}

#[test]
fn half_a_picture_is_refused_and_never_filled_in() {
    for file in samples() {
        let bytes = std::fs::read(&file).unwrap();
        for kept in [bytes.len() / 2, bytes.len() * 9 / 10 - 16] {
            assert!(decode(&bytes[..kept]).is_err_and(|why| why.contains("damaged")), "{file:?} cut at {kept}");
        }
    }
}

#[test]
fn a_vast_picture_is_refused_from_its_header() {
    let refusal = decode(b"GIF89a\xff\xff\xff\xff\x00\x00\x00,\0\0\0\0\x01\0\x01\0\0\x02").err().unwrap();
    assert_eq!(refusal, "the picture has 65535 × 65535 pixels; the limit is 67108864");
}
