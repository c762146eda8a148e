#include <fauxscope/ext/safetensors.hpp>

#include "support/scratch_folder.hpp"

namespace fauxscope::safetensors_test {

using doctest::Contains;

TensorFile example() {
    TensorFile file;
    file.metadata = {{"note", "µ \"[[[[\\"}};
    file.arrays["a"] =
        Image<float>({2, 3, {1, 2, 2}, {1.75, 0.1, 1.0 / 3}, 2, PixelType::int8, true});
    file.arrays["a"].values()[23] = -0.1f;
    file.arrays["empty"] = {};
    file.arrays["z"] = Image<float>(ImageInfo{.shape = {1, 1, 1}});
    return file;
}

TensorFile decode(const std::string& header, const std::string& data = "") {
    std::string size(8, '\0');
    size[0] = static_cast<char>(header.size());
    return decode_safetensors(size + header + data, "x");
}

TEST_CASE("arrays and metadata come back as they were written") {
    const ScratchFolder folder;
    for (const TensorFile& file : {example(), TensorFile{}}) {
        write_safetensors(folder / "a", file);
        CHECK((read_safetensors(folder / "a") == file));
    }
}

TEST_CASE("a file built from the format's description reads, and its faults are named") {
    const auto header = [](const char* type, const char* shape, const char* offsets) {
        return concat(R"({"a":{"dtype":")", type, R"(","shape":[1,1,1,1,)", shape,
                      R"(],"data_offsets":[)", offsets, "]}}");
    };
    const std::string one("\0\0\x80\x3f", 4);
    CHECK(decode(header("F32", "1", "0,4"), one).arrays.at("a").values()[0] == 1);
    CHECK_THROWS_WITH(decode(header("I32", "1", "0,4"), one), Contains("not made by fauxscope"));
    CHECK_THROWS_WITH(decode(header("F32", "2", "0,4"), one), Contains("disagree"));
    CHECK_THROWS_WITH(decode(header("F32", "-1", "0,4"), one), Contains("impossible shape"));
    CHECK_THROWS_WITH(decode(header("F32", "1", "0,4"), one + one), Contains("goes on"));
    CHECK_THROWS_WITH(decode(header("F32", "[1]", "0,4")), Contains("deeper than 3"));
    CHECK_THROWS_WITH(decode(R"({"a":{}})"), Contains("data_offsets"));
    CHECK_THROWS_WITH(decode_safetensors("a recipe, say", "x"), Contains("not a safetensors"));
}

TEST_CASE("every cut is refused, and a changed byte is read or refused") {
    const std::string bytes = encode_safetensors(example());
    int refused = 0;
    for (std::size_t at = 0; at < bytes.size(); ++at) {
        CHECK_THROWS_AS(decode_safetensors(bytes.substr(0, at), "x"), FileError);
        std::string changed = bytes;
        changed[at] = "9-[\"x"[at % 5];
        try {
            decode_safetensors(changed, "x");
        } catch (const InputError&) {
            ++refused;
        }
    }
    CHECK(refused > 0);
}

}  // namespace fauxscope::safetensors_test
