#include "ui/texture.hpp"

#include <GLFW/glfw3.h>

#include <bit>
#include <cstdint>

namespace fauxscope::explorer {

Texture::~Texture() { glDeleteTextures(1, &name_); }

void Texture::load(const Volume<Rgb>& pixels) {
    upload(pixels.shape(), GL_RGB, pixels.values().data());
}

void Texture::load(const Volume<ImU32>& pixels) {
    upload(pixels.shape(), GL_RGBA, pixels.values().data());
}

void Texture::upload(const Index3& shape, unsigned format, const void* pixels) {
    constexpr GLint clamp_to_edge = 0x812f;  // Windows's own header predates it.
    if (empty()) glGenTextures(1, &name_);
    glBindTexture(GL_TEXTURE_2D, name_);
    glTexParameteri(GL_TEXTURE_2D, GL_TEXTURE_MIN_FILTER, GL_LINEAR);
    glTexParameteri(GL_TEXTURE_2D, GL_TEXTURE_WRAP_S, clamp_to_edge);
    glTexParameteri(GL_TEXTURE_2D, GL_TEXTURE_WRAP_T, clamp_to_edge);
    glPixelStorei(GL_UNPACK_ALIGNMENT, 1);
    glTexImage2D(GL_TEXTURE_2D, 0, static_cast<GLint>(format), static_cast<GLsizei>(shape.x),
                 static_cast<GLsizei>(shape.y), 0, format, GL_UNSIGNED_BYTE, pixels);
}

ImTextureID Texture::id(bool smooth) const {
    glBindTexture(GL_TEXTURE_2D, name_);
    glTexParameteri(GL_TEXTURE_2D, GL_TEXTURE_MAG_FILTER, smooth ? GL_LINEAR : GL_NEAREST);
    return std::bit_cast<ImTextureID>(std::uintptr_t{name_});
}

}  // namespace fauxscope::explorer
