/* Wine 8 lacks the library that Rust takes random numbers from. This one is for the tests only. */
#include <windows.h>

#include <ntsecapi.h>

__declspec(dllexport) BOOL ProcessPrng(PBYTE bytes, SIZE_T count) { return RtlGenRandom(bytes, count); }
