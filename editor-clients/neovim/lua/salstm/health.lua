-- `:checkhealth salstm`
local health = vim.health

local M = {}

local DOCTOR_MS = 60000

local function check_server(server)
  local command = server.command()
  if not command then
    return health.error('Cannot find the server.', server.ADVICE)
  end
  health.ok('Command: ' .. vim.fn.exepath(command[1]))
  local model = vim.tbl_get(vim.lsp.config.salstm, 'settings', 'salstm', 'model')
  local doctor = vim.iter({ command, 'doctor', model and { '--model', model } or {} }):flatten():totable()
  local result = vim.system(doctor, { text = true }):wait(DOCTOR_MS)
  local report = result.code == 0 and health.ok or health.error
  report(vim.trim(result.stdout .. result.stderr))
end

local function check_clients(server)
  local configs = vim.tbl_filter(server.is_ours, vim.lsp.get_configs({ enabled = true }))
  if #configs == 0 then
    health.warn('salstm is not enabled.', "Add vim.lsp.enable('salstm') to your config.")
  end
  for _, config in ipairs(configs) do
    health.ok(config.name == 'salstm' and 'Enabled' or 'Wraps ' .. config.name)
    for _, client in ipairs(vim.lsp.get_clients({ name = config.name })) do
      local status = server.status(client)
      local report = status.state == 'failed' and health.error or health.ok
      report(vim.trim(('%s in %s: %s %s'):format(client.name, client.root_dir or 'no project', status.state, status.message)))
    end
  end
end

local function check_keys()
  local rival = require('salstm.popup').rival()
  if rival then
    health.info(('The menu is left to %s. See :help salstm-other-menus.'):format(rival))
  end
  local bound = vim.iter(vim.api.nvim_get_keymap('i')):any(function(map)
    return (map.rhs or ''):find('<Plug>(salstm-accept', 1, true) ~= nil
  end)
  if not bound then
    health.info('No key is mapped straight to <Plug>(salstm-accept-line). See :help salstm-keys.')
  end
end

function M.check()
  health.start('salstm')
  if vim.fn.has('nvim-0.12') == 0 then
    return health.error('The plugin needs Neovim 0.12 or later.')
  end
  local server = require('salstm.server')
  check_server(server)
  check_clients(server)
  check_keys()
end

return M
