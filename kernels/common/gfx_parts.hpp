// What the AMDGCN kernels share. They are built with `inserts_waits`.
#pragma once

#include <cstdint>
#include <functional>
#include <string>

#include "warpsmith/amdgcn/builder.hpp"
#include "warpsmith/runtime/kernel.hpp"

namespace warpsmith::kernels::gfx {

using amdgcn::Gprs;

inline constexpr int wave_size = 64;

/// A buffer is under 2 GiB, so at this offset a load gives 0 and a store does nothing.
inline constexpr std::uint32_t out_of_range = 0x8000'0000;

/// Turns the signature's one-dimensional grid into a `folded_grid`, and returns this workgroup's
/// index. Surplus workgroups exit here. Declares two kernel arguments.
Gprs own_workgroup(amdgcn::Builder& k);

/// A buffer resource, whose first two registers are its address.
Gprs buffer_at(amdgcn::Builder& k, Gprs address, const amdgcn::Value& bytes);

/// address += index * stride, in SGPRs. The index has 32 bits, and the others 64.
void advance(amdgcn::Builder& k, Gprs address, const amdgcn::Value& index, Gprs stride);

/// `bytes` is 2, 4, 8 or 16.
void load(amdgcn::Builder& k, int bytes, Gprs to, Gprs buffer, Gprs offset);
void store(amdgcn::Builder& k, int bytes, Gprs from, Gprs buffer, Gprs offset);

/// These convert between f32 values, one per register, and packed elements of `dtype`.
Gprs widen(amdgcn::Builder& k, Type dtype, Gprs packed, int count);
Gprs narrow(amdgcn::Builder& k, Type dtype, Gprs values);

/// The signature is `start`, with all that `body` declares.
Program program_of(const std::string& name, const std::string& target, const Signature& start,
                   const amdgcn::ModuleBuilder::Body& body);

}  // namespace warpsmith::kernels::gfx
