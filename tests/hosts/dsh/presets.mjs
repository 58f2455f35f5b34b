// Stands in for dsh's web page: opens one session for each preset, says one thing in it, and then ends dsh.
import { randomUUID } from 'node:crypto'

export const inject = ['agents', 'agentPresets', 'agentDefaultModel']

async function talk(ctx, { preset, cwd, text }) {
  const { agent } = await ctx.agents.create({
    sessionId: `session-${randomUUID()}`,
    meta: { cwd },
    agentOptions: ctx.agentDefaultModel.currentSelection(),
    setup: async (scope) => void (await ctx.agentPresets.mount(scope, preset)),
  })
  agent.followup({ id: randomUUID(), role: 'user', content: [{ type: 'text', text }], source: { kind: 'user' } })
  await agent.whenIdle()
}

export function apply(ctx, { sessions }) {
  const exit = ctx.get('appExit')
  ctx.get('loader').await()
    .then(() => Promise.all(sessions.map((session) => talk(ctx, session))))
    .then(() => exit(0), (error) => (console.error(error), exit(1)))
}
