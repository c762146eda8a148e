#include <fauxscope/io/sha256.hpp>

#include <doctest/doctest.h>

namespace fauxscope::sha256_test {

TEST_CASE("hashes equal sha256sum's, on both sides of each padding boundary") {
    const std::pair<std::size_t, std::string> hashes_of_a[] = {
        {0, "e3b0c44298fc1c149afbf4c8996fb92427ae41e4649b934ca495991b7852b855"},
        {55, "9f4390f8d30c2dd92ec9f095b65e2b9ae9b0a925a5258e241c9f1e910f734318"},
        {56, "b35439a4ac6f0948b6d6f9e3c6af0f5f590ce20f1bde7090ef7970686ec6738a"},
        {64, "ffe054fe7ae0cb6dc65c3af9b61d5209f439851db43d0ba5997337df154668eb"},
        {1000000, "cdc76e5c9914fb9281a1c7e284d73e67f1809a48a497200e046d39ccc7112cd0"},
    };
    for (const auto& [count, hash] : hashes_of_a)
        CHECK(sha256_hex(std::string(count, 'a')) == hash);
    CHECK(sha256_hex("\xff\x80\xfe\x81") ==
          "bd023c507ff8420b320c32f50d7d70be9f1ce1105f52739a163ebda5646f6f50");
}

}  // namespace fauxscope::sha256_test
