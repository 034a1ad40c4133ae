// Which way up a photo is. Flawed metadata is no reason to refuse one.
#pragma once

#include <string>
#include <string_view>

namespace snf {

// From 1 to 8, as EXIF numbers them. XMP counts only where EXIF has no orientation. Either may be empty.
int read_orientation(std::string_view exif, std::string_view xmp);

// ImageMagick keeps EXIF in a PNG as three lines of heading and then hexadecimal digits.
std::string from_raw_profile(std::string_view profile);

}  // namespace snf
