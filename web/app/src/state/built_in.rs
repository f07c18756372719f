//! The examples and the lessons that come with the page.

/// Real layouts, small enough to draw, as addresses. Race grows them; the locked axes keep their size.
pub const EXAMPLES: [(&str, &str); 10] = [
    ("The opening example", ""),
    ("NCHW images: mean of each channel", "shape=2,3,2,4&names=N,C,H,W&op=mean&axes=0,2,3&locked=1"),
    ("NHWC images: mean of each channel", "shape=2,2,4,3&names=N,H,W,C&op=mean&axes=0,1,2&locked=3"),
    ("Logits: the likeliest token", "shape=4,18&names=batch,vocab&op=argmax&axes=1"),
    ("Columns: argmax(axis=0)", "shape=6,8&op=argmax&axes=0"),
    (
        "Attention heads, split by a transpose",
        "shape=2,2,3,4&strides=24,4,8,1&follow=1&names=batch,head,token,dim&op=norm2&axes=3&locked=3",
    ),
    ("A sliding window", "shape=8,3&strides=1,1&names=start,window&op=mean&axes=1&locked=1"),
    ("The diagonal of a 5 × 5 matrix", "shape=5&strides=6&op=sum"),
    ("A broadcast row", "shape=4,6&strides=0,1&follow=1&op=sum&axes=0"),
    ("Ties in a transposed matrix", "shape=6,8&strides=1,6&follow=1&op=argmax&data=ties"),
];

macro_rules! lessons {
    ($($name:literal),+ $(,)?) => { &[$(include_str!(concat!("../../lessons/", $name, ".txt"))),+] };
}

/// Links and saved answers hold the numbers of lessons and of their parts, so new ones go at the end.
pub const LESSONS: &[&str] = lessons![
    "01-offsets",
    "02-axes",
    "03-transpose",
    "04-contiguous",
    "05-odd-strides",
    "06-odometer",
    "07-squashing",
    "08-argmax",
    "09-axis-0",
    "10-narrow",
    "11-threads",
    "12-gpu",
    "13-sums",
    "14-puzzles",
];
