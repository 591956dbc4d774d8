import { stayConnected } from "./connection.js";
import { frame } from "./frame.js";
import { guardPresses } from "./presses.js";
import { health } from "./views/health.js";
import { history } from "./views/history.js";
import { now } from "./views/now.js";
import { player } from "./views/player.js";
import { settings } from "./views/settings.js";
import { voice } from "./views/voice.js";

guardPresses();
document.body.append(
  ...frame([
    { name: "Now", icon: "now", element: now() },
    { name: "Player", icon: "music", element: player() },
    { name: "History", icon: "history", element: history() },
    { name: "Voice", icon: "microphone", element: voice() },
    { name: "Settings", icon: "settings", element: settings() },
    { name: "Health", icon: "health", element: health() },
  ]),
);
void stayConnected();
