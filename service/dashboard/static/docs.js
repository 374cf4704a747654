// Without `validatorUrl: null`, Swagger UI would ask a server on the internet for a badge.
SwaggerUIBundle({ url: "openapi.json", dom_id: "#swagger-ui", deepLinking: true, validatorUrl: null });
