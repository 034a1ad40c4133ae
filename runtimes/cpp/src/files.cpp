#include "files.hpp"

#include <openssl/evp.h>
#include <sys/stat.h>

#include <cerrno>
#include <cstdio>
#include <memory>

#include "snf/errors.hpp"
#include "text.hpp"

namespace snf {
namespace {

[[noreturn]] void fail(const fs::path& file) {
    throw InputError(text("Cannot read ", file, ": ", std::generic_category().message(errno), "."));
}

template <class Take>
void read_chunks(const fs::path& file, Take take) {
    const auto close = [](std::FILE* stream) { std::fclose(stream); };
    const std::unique_ptr<std::FILE, decltype(close)> stream(std::fopen(file.c_str(), "rbe"), close);
    if (!stream) fail(file);
    char chunk[1 << 15];
    while (const auto size = std::fread(chunk, 1, sizeof chunk, stream.get())) take(std::string_view(chunk, size));
    if (std::ferror(stream.get())) fail(file);
}

class Sha256 {
public:
    Sha256() { check(context_ && EVP_DigestInit_ex(context_.get(), EVP_sha256(), nullptr)); }

    void add(std::string_view bytes) { check(EVP_DigestUpdate(context_.get(), bytes.data(), bytes.size())); }

    std::string finish() {
        unsigned char digest[32];
        check(EVP_DigestFinal_ex(context_.get(), digest, nullptr));
        std::string hex;
        for (const auto byte : digest) hex += {"0123456789abcdef"[byte / 16], "0123456789abcdef"[byte % 16]};
        return hex;
    }

private:
    static void check(bool done) {
        if (!done) throw UnavailableError("OpenSSL cannot compute SHA-256 here. Check its configuration.");
    }

    std::unique_ptr<EVP_MD_CTX, decltype(&EVP_MD_CTX_free)> context_{EVP_MD_CTX_new(), EVP_MD_CTX_free};
};

}  // namespace

std::string read_file(const fs::path& file, std::size_t limit) {
    std::string content;
    std::error_code unsized;  // A pipe has no size, and its reading still works.
    const auto check = [&](std::size_t size) {
        if (size > limit) throw InputError(text("Cannot read ", file, ": it is larger than ", limit >> 20, " MiB."));
    };
    if (const auto size = fs::file_size(file, unsized); !unsized) {
        check(size);
        content.reserve(size);
    }
    read_chunks(file, [&](std::string_view chunk) {
        check(content.size() + chunk.size());
        content += chunk;
    });
    return content;
}

std::string hash_bytes(std::string_view bytes) {
    Sha256 digest;
    digest.add(bytes);
    return digest.finish();
}

std::string hash_file(const fs::path& file) {
    Sha256 digest;
    read_chunks(file, [&](std::string_view chunk) { digest.add(chunk); });
    return digest.finish();
}

std::string file_identity(const fs::path& file) {
    struct stat s;
    if (stat(file.c_str(), &s)) return "";
    return text(s.st_dev, ' ', s.st_ino, ' ', s.st_size, ' ', s.st_mtim.tv_sec, ' ', s.st_mtim.tv_nsec, ' ',
                s.st_ctim.tv_sec, ' ', s.st_ctim.tv_nsec);
}

}  // namespace snf
