import { runAgentBootstrap } from "@plugboard/plugin-sdk";

// It runs the agent that package.json names in ora.agent.
runAgentBootstrap();
