//! Which library has which of the calls that are read here.

use crate::code::library::Library;

/// Words that only PyTorch has, and that only NumPy has. They tell whose a view expression is.
pub const PYTORCH_ONLY: &str =
    "torch view permute t contiguous clone unsqueeze expand narrow select unfold unflatten dim dims";
pub const NUMPY_ONLY: &str = "np numpy copy order axis sliding_window_view";

const METHODS: &str = "transpose swapaxes reshape view ravel flatten squeeze diagonal \
    sum prod mean max min argmax argmin var std any all";
const NUMPY_METHODS: &str = "copy astype";
const FUNCTIONS: &str = "transpose swapaxes moveaxis reshape ravel squeeze flip flipud fliplr broadcast_to diagonal \
    as_strided split add subtract multiply divide true_divide maximum minimum square \
    sum prod mean max min amax amin argmax argmin var std any all nansum nanmean count_nonzero norm vector_norm \
    arange linspace eye zeros ones empty full zeros_like ones_like empty_like full_like";
const NUMPY_FUNCTIONS: &str = "array asarray identity copy astype ascontiguousarray asfortranarray expand_dims \
    permute_dims matrix_transpose sliding_window_view array_split nanmax nanmin nanargmax nanargmin";
const PYTORCH_FUNCTIONS: &str = "tensor from_numpy empty_strided rand randn randint rand_like randn_like";
/// A tensor has each of these as a method, and `torch` most of them as functions.
const PYTORCH_BOTH: &str = "t permute swapdims movedim flatten unflatten unsqueeze narrow select clone detach chunk \
    unbind sub mul div logsumexp";
const PYTORCH_METHODS: &str = "contiguous expand expand_as view_as reshape_as unfold to type type_as cuda cpu numpy \
    float double half bfloat16 long int short char byte bool size stride numel dim storage_offset element_size \
    is_contiguous moveaxis flip flipud fliplr broadcast_to as_strided split add subtract multiply divide true_divide \
    maximum minimum square amax amin nansum nanmean count_nonzero norm";

const NUMPY_KEYWORDS: &str = "order ddof newshape axes axis1 axis2 strides writeable endpoint";
const PYTORCH_KEYWORDS: &str = "dim dims dimension keepdim dim0 dim1 dim2 start_dim end_dim sizes memory_format \
    correction unbiased device requires_grad stride storage_offset steps end";

pub fn is_among(list: &str, name: &str) -> bool {
    list.split(' ').any(|own| own == name)
}

pub fn has_method(library: Library, name: &str) -> bool {
    let lists: &[&str] = match library {
        Library::NumPy => &[METHODS, NUMPY_METHODS],
        Library::PyTorch => &[METHODS, PYTORCH_BOTH, PYTORCH_METHODS],
    };
    lists.iter().any(|list| is_among(list, name))
}

/// `module` is the path inside the library.
pub fn has_function(library: Library, module: &str, name: &str) -> bool {
    let home = match (library, name) {
        (Library::NumPy, "as_strided" | "sliding_window_view") => "lib.stride_tricks",
        (Library::PyTorch, "norm") if module.is_empty() => "",
        (_, "norm" | "vector_norm") => "linalg",
        _ => "",
    };
    let lists: &[&str] = match library {
        Library::NumPy => &[FUNCTIONS, NUMPY_FUNCTIONS],
        Library::PyTorch => &[FUNCTIONS, PYTORCH_BOTH, PYTORCH_FUNCTIONS],
    };
    module == home && lists.iter().any(|list| is_among(list, name))
}

pub fn has_keyword(library: Library, keyword: &str) -> bool {
    !is_among(if library == Library::NumPy { PYTORCH_KEYWORDS } else { NUMPY_KEYWORDS }, keyword)
}
