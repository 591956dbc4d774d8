/* host.exe COMMAND PAYLOAD_FILE: runs a hook as an agent host does, and prints what that prints.
 *
 * It never closes the hook's stdin, and hands it a spare pipe too. It ends once every copy of the
 * hook's stdout and of that pipe is closed, so it hangs if the hook passes either on to a daemon. */
#include <stdio.h>
#include <windows.h>

static void drain(HANDLE pipe) {
    char bytes[4096];
    DWORD count;
    while (ReadFile(pipe, bytes, sizeof bytes, &count, NULL)) fwrite(bytes, 1, count, stdout);
}

int main(int count, char **words) {
    SECURITY_ATTRIBUTES passed_on = {sizeof passed_on, NULL, TRUE};
    STARTUPINFOA start = {.cb = sizeof start, .dwFlags = STARTF_USESTDHANDLES};
    PROCESS_INFORMATION hook;
    HANDLE input, output, spare, their_spare;
    char payload[4096];
    DWORD written, status;
    FILE *file = count == 3 ? fopen(words[2], "rb") : NULL;

    if (!file || !CreatePipe(&start.hStdInput, &input, &passed_on, sizeof payload) ||
        !CreatePipe(&output, &start.hStdOutput, &passed_on, 0) || !CreatePipe(&spare, &their_spare, &passed_on, 0))
        return 2;
    start.hStdError = start.hStdOutput;
    if (!CreateProcessA(NULL, words[1], NULL, NULL, TRUE, 0, NULL, NULL, &start, &hook)) return 3;
    CloseHandle(start.hStdOutput);
    CloseHandle(their_spare);
    WriteFile(input, payload, fread(payload, 1, sizeof payload, file), &written, NULL);
    drain(output);
    drain(spare);
    WaitForSingleObject(hook.hProcess, INFINITE);
    return GetExitCodeProcess(hook.hProcess, &status) ? status : 4;
}
