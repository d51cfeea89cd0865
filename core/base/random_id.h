#ifndef TENON_CORE_BASE_RANDOM_ID_H_
#define TENON_CORE_BASE_RANDOM_ID_H_

#include <cstddef>
#include <string>

namespace tenon {

// `bytes` from the kernel's generator, in hexadecimal. Fit for secrets.
std::string RandomHex(size_t bytes);

// "20270102-133127-9f3ac81e": unique, and in order of time.
std::string NewJobId();

}  // namespace tenon

#endif  // TENON_CORE_BASE_RANDOM_ID_H_
