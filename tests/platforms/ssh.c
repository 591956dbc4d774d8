/* Wine has no ssh, and cannot pipe to Linux's. So this ssh.exe sends the number of its arguments,
 * and then each, a line apiece, to the loopback port in SSH_PORT. Its stdin and stdout follow. */
#include <stdio.h>
#include <stdlib.h>
#include <winsock2.h>

static SOCKET far_end;

static DWORD WINAPI send_input(void *unused) {
    char bytes[4096];
    DWORD count;
    while (ReadFile(GetStdHandle(STD_INPUT_HANDLE), bytes, sizeof bytes, &count, NULL) && count)
        send(far_end, bytes, count, 0);
    return shutdown(far_end, SD_SEND);
}

int main(int count, char **words) {
    WSADATA unused;
    struct sockaddr_in address = {.sin_family = AF_INET};
    char bytes[4096];
    DWORD written;
    int length;

    WSAStartup(MAKEWORD(2, 2), &unused);
    address.sin_addr.s_addr = htonl(INADDR_LOOPBACK);
    address.sin_port = htons(atoi(getenv("SSH_PORT")));
    far_end = socket(AF_INET, SOCK_STREAM, 0);
    if (connect(far_end, (struct sockaddr *)&address, sizeof address)) return 255;
    send(far_end, bytes, sprintf(bytes, "%d\n", count - 1), 0);
    for (int at = 1; at < count; at++) {
        send(far_end, words[at], strlen(words[at]), 0);
        send(far_end, "\n", 1, 0);
    }
    CreateThread(NULL, 0, send_input, NULL, 0, NULL);
    while ((length = recv(far_end, bytes, sizeof bytes, 0)) > 0)
        WriteFile(GetStdHandle(STD_OUTPUT_HANDLE), bytes, length, &written, NULL);
    return 0;
}
