//! The examples and the lessons that come with the page.

pub const OPENING: &str = "x = np.arange(24).reshape(2, 3, 4)\ny = x.transpose(0, 2, 1)\ns = x.sum(axis=(0, 1))";

const FAILING_VIEW: &str = "H, T, D = 2, 3, 2\nx = torch.randn(H, T, D)\ny = x.permute(1, 0, 2)\nz = y.view(T, H * D)";
const COLUMN_LOOP: &str = "n = 8\nx = np.arange(n * n).reshape(n, n)\nout = np.zeros(n)\nfor j in range(n):\n    for i in range(n):\n        \
    out[j] += x[i, j]\nassert (out == x.sum(axis=0)).all()";
const TRANSPOSE_LOOP: &str = "n = 32\na = torch.rand(n, n)\nb = torch.zeros(n, n)\nfor i in range(n):\n    for j in range(n):\n        \
    b[j, i] = a[i, j]\nassert torch.equal(b, a.T)";
const SEGMENTATION: &str = "logits = torch.randn(1, 21, 513, 513)\nlabels = logits.argmax(1)";

/// Real code, under the question that it answers.
pub const QUESTIONS: [(&str, &str); 12] = [
    ("How do axes merge into one loop?", OPENING),
    ("Why does view() fail?", FAILING_VIEW),
    ("How does broadcasting work?", "x = np.arange(12).reshape(3, 4)\nb = np.array([100, 200, 300, 400])\nz = x + b"),
    (
        "Does splitting attention heads copy?",
        "B, T, H, D = 1, 3, 2, 2\nx = torch.arange(12.).view(B, T, H * D)\nheads = x.view(B, T, H, D).transpose(1, 2)",
    ),
    ("Why is a segmentation argmax slow?", SEGMENTATION),
    (
        "What does channels last change?",
        "x = torch.arange(24.).view(1, 3, 2, 4)\ny = x.to(memory_format=torch.channels_last)",
    ),
    ("How is a sliding window free?", "x = np.arange(8)\nw = sliding_window_view(x, 3)"),
    (
        "What do pairwise distances cost?",
        "a = np.arange(6.).reshape(3, 2)\nb = np.ones((4, 2))\nd = np.linalg.norm(a[:, None] - b, axis=-1)",
    ),
    ("What is an image's mean colour?", "image = np.random.rand(2, 4, 3)\ncolour = image.mean(axis=(0, 1))"),
    ("Does the order of my loops matter?", COLUMN_LOOP),
    ("Why does a transpose miss the cache?", TRANSPOSE_LOOP),
    ("What suits a GPU: rows or columns?", "x = torch.randn(4096, 4096)\nrows = x.sum(dim=1)\ncolumns = x.sum(dim=0)"),
];

/// Ways in for a newcomer: a title, what is behind it, and its code. The first leads to the lessons.
pub const DOORS: [(&str, &str, &str); 4] = [
    ("New to strides?", "Short lessons, from the start", ""),
    (
        "Watch axes merge",
        "Four axes become three loops",
        "x = np.arange(48).reshape(2, 3, 2, 4)\nm = x.max(axis=(0, 2, 3))",
    ),
    ("Why does view() fail?", "And what the copy costs", FAILING_VIEW),
    ("Write the loop yourself", "See it walk, then race it", COLUMN_LOOP),
];

/// Real layouts, small enough to draw, as addresses. Race grows them; the locked axes keep their size.
pub const EXAMPLES: [(&str, &str); 14] = [
    ("Four axes, three loops: an argmax", "v=1"),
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
    ("Copy: a transpose made contiguous", "shape=8,8&strides=1,8&follow=1&data=counting&kind=copy"),
    (
        "Copy: pixels from HWC to CHW",
        "shape=3,2,4&strides=1,12,3&follow=1&names=C,H,W&locked=0&data=counting&kind=copy",
    ),
    ("Broadcasting: x + y", "shape=3,4&data=counting&kind=combine"),
    (
        "Fused: distances between points",
        "shape=3,1,4&names=a,b,dim&locked=2&op=norm2&axes=2&data=ties&kind=fused&combine=subtract&y_shape=2,4",
    ),
];

/// The files in `lessons`. Links and saved answers hold the numbers of lessons and of their parts, so new ones go at the end.
pub const LESSONS: [&str; 30] = [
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
    "15-view-fails",
    "16-channels-last",
    "17-einops",
    "18-broadcasting",
    "19-copies",
    "20-write-the-odometer",
    "21-loop-order",
    "22-tiled-transpose",
    "23-powers-of-two",
    "24-coalescing",
    "25-gpu-kernels",
    "26-fusion",
    "27-view-puzzles",
    "28-broadcast-puzzles",
    "29-loop-puzzles",
    "30-cache-puzzles",
];
