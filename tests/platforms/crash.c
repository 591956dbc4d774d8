/* crash.exe ID: ends that process with a failure. Wine's taskkill would have it exit 0. */
#include <stdlib.h>
#include <windows.h>

int main(int count, char **words) {
    return count != 2 || !TerminateProcess(OpenProcess(PROCESS_TERMINATE, FALSE, atoi(words[1])), 1);
}
