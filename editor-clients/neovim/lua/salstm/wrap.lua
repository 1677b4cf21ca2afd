-- Rewrite another server's config so that it runs behind `salstm-lsp --`.
local server = require('salstm.server')

local function prefixed(ours, theirs)
  if type(theirs) == 'table' then
    return vim.iter({ ours, '--', theirs }):flatten():totable()
  end
  -- A function, as jdtls often has, works out its command and hands it to vim.lsp.rpc.start.
  return function(...)
    local start = vim.lsp.rpc.start
    vim.lsp.rpc.start = function(command, ...)
      return start(prefixed(ours, command), ...)
    end
    local ok, result = pcall(theirs, ...)
    vim.lsp.rpc.start = start
    return ok and result or error(result, 0)
  end
end

---@param name string
return function(name)
  local theirs = vim.lsp.config[name]
  if name == 'salstm' or not (theirs and theirs.cmd) then
    error(('salstm: Cannot wrap %s. Define it first, with vim.lsp.config(%q, { cmd = ... }).'):format(name, name), 0)
  end
  local command = server.require_command()
  if command and not server.is_ours(theirs) then
    local config = server.common_config()
    local our_hook, their_hook = config.before_init, theirs.before_init
    config.cmd = prefixed(command, theirs.cmd)
    config.before_init = function(...)
      if their_hook then
        their_hook(...)
      end
      our_hook(...)
    end
    vim.lsp.config(name, config)
  end
  vim.lsp.enable(name)
end
