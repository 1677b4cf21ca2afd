-- Find the server and its clients, and keep what they know of each other up to date.
local M = {}

local NAME = 'salstm-lsp'
local CHECKOUT = vim.fn.fnamemodify(debug.getinfo(1, 'S').source:sub(2), ':p:h:h:h:h:h')

M.ADVICE = ('Run `make install` in %s, or put %s on PATH.'):format(CHECKOUT, NAME)

local statuses = {} ---@type table<integer, { state: string, message: string }>
local companions = {} ---@type table<integer, boolean>

--- The one on PATH, or else the one that `make install` left in the plugin's checkout.
---@return string
function M.find()
  local own = vim.fs.joinpath(CHECKOUT, '.venv', vim.fn.has('win32') == 1 and 'Scripts' or 'bin', NAME)
  return vim.fn.executable(NAME) == 0 and vim.fn.executable(own) == 1 and own or NAME
end

--- The configured command, if it can be run.
---@return string[]?
function M.command()
  local command = vim.lsp.config.salstm.cmd
  return type(command) == 'table' and vim.fn.executable(command[1]) == 1 and command or nil
end

--- The same, but the user is told, once, if there is none.
---@return string[]?
function M.require_command()
  local command, given = M.command(), vim.lsp.config.salstm.cmd
  if not command and type(given) == 'table' then
    vim.notify_once(('salstm: Cannot find %s. %s'):format(given[1], M.ADVICE), vim.log.levels.WARN)
  end
  return command
end

local function settings()
  return vim.tbl_get(vim.lsp.config.salstm, 'settings', 'salstm') or vim.empty_dict()
end

--- The part of a client's config that is the same alone and in front of another server.
---@return vim.lsp.Config
function M.common_config()
  return {
    salstm = true,
    capabilities = { experimental = { salstmStatus = true } },
    before_init = function(params)
      params.initializationOptions = vim.tbl_extend('keep', params.initializationOptions or {}, { salstm = settings() })
    end,
    handlers = {
      ['salstm/status'] = function(_, status, context)
        statuses[context.client_id] = status
        vim.cmd.redrawstatus()
      end,
    },
  }
end

---@param config vim.lsp.Config|vim.lsp.ClientConfig
function M.is_ours(config)
  return config.salstm == true
end

--- Whether salstm already stands in front of another server for this file type.
---@param filetype string
function M.wraps(filetype)
  return vim.iter(vim.lsp.get_configs({ enabled = true, filetype = filetype })):any(function(config)
    return config.name ~= 'salstm' and M.is_ours(config)
  end)
end

---@param buffer integer
---@return vim.lsp.Client?
function M.client(buffer)
  return vim.iter(vim.lsp.get_clients({ bufnr = buffer })):find(function(client)
    return M.is_ours(client.config)
  end)
end

---@param client vim.lsp.Client
function M.status(client)
  return statuses[client.id] or { state = 'loading', message = '' }
end

--- Ask for just a few starred rows while another server completes the current buffer, unless the user has chosen.
function M.choose_companion()
  local client = M.client(0)
  if not client or client.name ~= 'salstm' or settings().companion ~= nil then
    return
  end
  local wanted = #vim.lsp.get_clients({ bufnr = 0, method = 'textDocument/completion' }) > 1
  if wanted ~= (companions[client.id] or false) then
    companions[client.id] = wanted
    local given = vim.tbl_extend('force', client.settings.salstm or {}, { companion = wanted })
    client:notify('workspace/didChangeConfiguration', { settings = { salstm = given } })
  end
end

return M
