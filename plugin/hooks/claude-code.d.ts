// As much of Claude Code's interface for hooks modules as commands.js uses. It publishes no package of types.

export interface Run {
  command: string;
  args: string;
}

export interface Engine {
  clock: { after(ms: number, work: () => unknown): unknown };
  command: {
    list(): Promise<{ name: string; description: string; plugin?: string }[]>;
    register(command: { name: string; description: string }): Promise<unknown>;
    run(command: Run): Promise<unknown>;
  };
  process: {
    run(argv: string[]): Promise<{ stdout: string }>;
    spawn(request: { argv: string[] }): AsyncIterable<{ stream: string; text: string }>;
  };
  prompt: { submit(prompt: { text: string; asUser: true; wait: boolean }): Promise<{ drop?: unknown } | undefined> };
  turn: { abort(which: { turnId: string }): Promise<unknown> };
  session: { id(): Promise<string> };
}

type Hook<Event, Result> = ($: Engine, event: Event, next: (event: Event) => Promise<Result>) => Promise<Result>;

export interface On {
  (event: "session.start", hook: Hook<{ isInteractive: boolean }, unknown>): unknown;
  (event: "turn.start", hook: Hook<{ agentId?: string; turnId: string }, unknown>): unknown;
  (event: "command.run", hook: Hook<Run, { text?: string }>): unknown;
}
